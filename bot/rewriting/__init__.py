"""Rewriting changes a person's YAML file in one place, and leaves the rest as it was typed.

`outline` finds values in the text, `splicing` changes them, and `document` saves the text in the file's own bytes.
"""
