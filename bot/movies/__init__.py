"""Emulator input movies. `p2m2` and `bk2` read and write a `Movie`; `transcribe` turns one into a sequence file."""
