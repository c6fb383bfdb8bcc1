"""The serial pad plays on a real PS2, through the adapter that firmware_notes/ describes.

The specification is link-protocol.md in that folder.

`frames` turns requests into bytes and back, `port` opens a serial port and names its faults, `link` makes one exchange
with retries, `sender` keeps the link busy from a thread of its own, `ledger` tells which steps the game may have
missed, and `pad` is what the player sees.
"""
