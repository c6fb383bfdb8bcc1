# Fetch a key, jump a gap at a run, and leave by the door.
name: A short tour
stage:
  unit: 120ms
  size: [24, 14]
  rate: ntsc    # plan in whole frames, so that rounding never adds up
places:
  key: [5, 11]
  ledge: [12, 4]
  door: [21, 11]
start: [2, 2]
routines:
  use:
    - tap: circle
    - wait: 400ms
steps:
  - to: key
  - do: use
  - {to: ledge, label: ledge}    # try: waypad run sequences/tour.yaml --from ledge
  - move: [7, 0]
    hold: square    # the run button, which doubles the speed
    speed: 2
    during: [{wait: 8f}, {tap: cross, for: 6f}]
  - to: door
  - do: use
