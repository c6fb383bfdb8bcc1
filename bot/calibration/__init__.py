"""Calibration finds how a game's character moves, and writes that down as a stage file.

`walks` presses the buttons. `sensed` and `asked` find the speeds, from a sensor or from a person, and `findings` turns
speeds into a stage's settings. `merging` puts those into a file's text, and `stage_file` checks and writes the file.
"""
