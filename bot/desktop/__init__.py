"""This is all that talks to X11 and Win32. `interface` declares a desktop, and `finding` gives this machine's."""
