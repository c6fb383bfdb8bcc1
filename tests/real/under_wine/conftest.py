"""These tests run inside the Wine rig, and nowhere else: on a person's Windows they would type on the desktop."""

import os

collect_ignore_glob = [] if os.environ.get("WAYPAD_UNDER_WINE") else ["test_*.py"]
