"""The built-in hooks. They get the same view and give the same answers as anyone's plug-in."""
