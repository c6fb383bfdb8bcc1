"""Adds the `waypad` command to the user's PATH, or with `remove` takes it out. NSIS would cut a long PATH short."""

import sys
from pathlib import Path

if sys.platform == "win32":
    import winreg

    folder = str(Path(__file__).with_name("bin"))
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            old, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            old, kind = "", winreg.REG_EXPAND_SZ
        others = [entry for entry in old.split(";") if old and entry.lower() != folder.lower()]
        winreg.SetValueEx(key, "Path", 0, kind, ";".join(others + [folder] * ("remove" not in sys.argv)))
