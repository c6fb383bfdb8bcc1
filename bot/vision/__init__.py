"""Vision turns frames into numbers, with OpenCV. It reads no file, device or clock, and knows nothing of sequences.

An image is rows of blue, green and red. A picture that is looked for may have a fourth channel, its opacity.
"""
