# A stage file: measure a game once, and share the result between sequences.
unit: {x: 100ms, y: 140ms}
size: [20, 12]
rate: ntsc
origin: top-left
places:
  well: [3, 3]
  oak: [17, 2]
  gate: [15, 10]
  camp: [5, 9]
routines:
  look-around:
    - {stick: {right: [1, 0]}, for: 300ms}
    - {stick: {right: [-1, 0]}, for: 300ms}
