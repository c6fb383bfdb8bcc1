"""Builds the installer for Windows, on Linux. `python tasks.py installer` runs `build.py`."""
