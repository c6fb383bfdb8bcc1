# Mega Wing. A cell is a pixel, and the ship moves two of them a frame on each axis.
rate: 30
unit: 0.5f
diagonal: 1
origin: top-left
size: [112, 152]
latency: 0
