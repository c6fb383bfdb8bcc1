# Pick up every coin on the way out. They come back, so pick up the last two again on the way home.
name: Coins
stage:
  unit: 120ms
  size: [20, 10]
  rate: ntsc
  radius: 0.25
start: [1, 2]
bodies:
  penny: {at: [5, 2], radius: 0.5}
  ducat: {at: [12, 5], radius: 0.5}
  crown: {at: [16, 8], radius: 0.5}
hooks:
  - collision: {then: [{tap: cross}], collect: true}
steps:
  - [9, 2]
  - [19, 8]
  - wait: 500ms
  - restore: [ducat, crown]
  - [13, 8]
  - [12, 1]
