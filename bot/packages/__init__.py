"""Making packages, and copying them out. `sequence/source.py` reads them."""
