"""Recording turns what a person plays on a physical pad into a sequence.

`controller` reads the pad, `steadying` takes the noise out of its sticks, and `session` passes the presses on and puts
them on a `tape`. `route` turns a tape that has positions into waypoints, with the help of `track`, `cutting`, `legs`
and `presses`. `sequence_file` writes the result, and keeps a draft meanwhile.
"""
