"""The planner turns steps into holds. It does no I/O, knows no wall clock, and never waits for a reading.

    steps ─task─▶ actions ─scheduler─▶ holds ─plan─▶ the player and the views

`scheduler.py` opens with how it works. Game time is counted in *units*: whole frames when the stage has a rate, and
otherwise milliseconds. Only `Timebase` knows which, and a name that ends in `_ms` always holds milliseconds.
"""
