# The ship is 20% faster than this stage says, so it ends at (32, 88) only with --sensor mega-wing.
name: Mega Wing, with the wrong unit
stage: {rate: 30, unit: 0.6f, diagonal: 1, origin: top-left, latency: 0}
start: [56, 140]
steps:
  - press: cross
  - [96, 124]
  - [80, 88]
  - [32, 88]
  - release: cross
  - wait: 5f
