"""The visual editor's server makes every plan and every edit of the text, which the page in `static/` holds.

`document` is the file on disk, `outline` finds values in the text, `splicing` and `edits` change them, `rereading`
reads it, `planview` and `stepview` are a plan as the page draws it, `packing` sends that, `playing` runs it, `backdrop`
keeps the pictures, `routes` offers them as `calls`, and `server` puts those behind a token.
"""
