# The pig pen, with its gate on the left.
unit: 5.65ms
diagonal: 1.475
origin: top-left
rate: 60
latency: 3f
size: [640, 400]
radius: 4
places:
  south: [130, 399]
  trough: [250, 255]
walls:
  - {line: [[155, 225], [155, 150], [495, 150], [495, 385], [155, 385], [155, 290]], radius: 18} # the fence
screen:
  position: {room: pictures/pen.jpg, size: [24, 72], in: [20, 0, 600, 400]}
