# What `waypad calibrate --stage` starts from. These addresses are made up: put your game's in their place.
rate: ntsc
memory:
  x: {address: 0x3A1F00, type: f32, scale: 0.1}
  y: {address: 0x3A1F08, type: f32, scale: 0.1}
  hp: {address: 0x3A1F20, type: u16}
  room: {address: 0x3A1F30, type: u8}
  battle: {address: 0x3A2000, type: u8}
