"""The built-in hooks get the same view and give the same answers as anyone's plug-in."""
