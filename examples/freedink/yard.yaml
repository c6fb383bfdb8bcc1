# Outside the house. The way north is at the top left, behind the house.
unit: 5.65ms
diagonal: 1.475
origin: top-left
rate: 60
latency: 3f
size: [640, 400]
radius: 4
places:
  doorstep: [365, 307]
  lane: [130, 50]
walls:
  - polygon: [[120, 170], [250, 60], [380, 60], [475, 150], [475, 262], [270, 335], [130, 270]] # the house and its roof
  - line: [[85, 352], [640, 360]] # the fence
  - box: [[40, 200], [210, 352]] # barrels and hay
screen:
  position: {room: pictures/yard.jpg, size: [24, 72], in: [20, 0, 600, 400]}
