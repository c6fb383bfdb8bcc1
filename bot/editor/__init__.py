"""The visual editor's server. The page, in `static/`, holds the text; every plan and every edit of it is made here.

`document` is the file on disk, `outline` finds values in the text, `splicing` and `edits` change them, `planview` is a
plan as the page draws it, `playing` runs one, `backdrop` keeps the picture, and `server` joins them behind a token.
"""
