"""This is how the character gets somewhere.

`model` says what a model of its movement answers, `eight_way`, `tiles` and `analog` are the models, and `choice` picks
the stage's. `reckoned` walks by a model alone. `guided` and `tiled` walk by a sensor's position, with the help of
`rest` (has it stopped?), `habits` (how does this game answer?), `compass` (where does the camera look?) and `headway`.
"""
