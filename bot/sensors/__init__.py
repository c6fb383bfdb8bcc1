"""Sensors are where a game's values come from. `Sensor` in devices.py declares what the player asks of them."""
