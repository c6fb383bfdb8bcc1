# Room 1. `waypad calibrate` finds unit, diagonal, origin and latency. The size and the places are yours to add.
unit: 100ms
diagonal: sqrt2
origin: bottom-left
latency: 2f
rate: ntsc
memory:
  x: {address: 0x3A1F00, type: f32, scale: 0.1}
  y: {address: 0x3A1F08, type: f32, scale: 0.1}
  hp: {address: 0x3A1F20, type: u16}
  room: {address: 0x3A1F30, type: u8}
  battle: {address: 0x3A2000, type: u8}
size: [12, 8]
places:
  fountain: [2, 2]
  cave-door: [11, 6]
