"""This is how the character gets somewhere.

`eight_way` is the model of its movement. `reckoned` walks by that model alone, and `guided` by a sensor's position.
"""
