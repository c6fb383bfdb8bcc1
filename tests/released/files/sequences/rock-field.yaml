# The straight way leads into a cup of rocks, and the way on crosses a guard's patrol.
name: Rock field
stage:
  unit: 120ms
  size: [30, 16]
  rate: ntsc
  radius: 0.25
places:
  well: [16, 8]
  gate: [28, 12]
start: [2, 8]
bodies:
  cup1: {at: [7.5, 11], radius: 1.1}
  cup2: {at: [9.7, 10.4], radius: 1.1}
  cup3: {at: [10.8, 8.2], radius: 1.3}
  cup4: {at: [9.9, 5.9], radius: 1.1}
  cup5: {at: [7.8, 5], radius: 1.1}
  boulder: {at: [19.5, 11.5], radius: 2}
  stone: {at: [17, 4], radius: 1.2}
  guard: {patrol: [[24, 2], [24, 14]], speed: 0.22, radius: 1}
hooks:
  - collision: {then: avoid}    # with no `with`, every body counts
steps:
  - to: well
  - tap: circle
  - to: gate
