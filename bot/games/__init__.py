"""Games by name. `file.py` reads games.yaml, and `process.py` starts, watches and ends a game's program."""
