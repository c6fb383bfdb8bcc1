"""Reading text, with PaddlePaddle's PP-OCRv6 on rapidocr.

`models.py` finds the files and `networks.py` runs them. `pages.py` turns an area into lines, and `numbers.py`,
`entries.py` and `cursors.py` make sense of those. `reader.py` decides when an area is read, and keeps that off the
sensor's thread.
"""
