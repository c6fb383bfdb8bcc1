# Catch up with a guard in turns of 45°, strike, and run for the exit round a pillar.
name: Chase
stage:
  unit: 120ms
  size: [26, 16]
  rate: ntsc
  radius: 0.25
places:
  exit: [2, 14]
start: [2, 2]
bodies:
  guard: {patrol: [[14, 3], [23, 3], [23, 13], [14, 13]], speed: 0.6, radius: 0.8}
  pillar: {at: [9, 13], radius: 1.5}
hooks:
  - steering: {every: 150ms}
  - collision: {with: pillar, then: avoid}    # after steering, so that it has the last word
steps:
  - {to: guard, within: 1.5, timeout: 20s}
  - tap: square
  - to: exit
