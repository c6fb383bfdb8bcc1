"""Pads are where states go. `Pad` and `QueueingPad` in devices.py declare what the player asks of them."""
