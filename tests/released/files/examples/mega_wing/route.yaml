# waypad run examples/mega_wing/route.yaml --plugin examples/mega_wing/plugin.py --pad mega-wing --sensor mega-wing
name: A lap of Mega Wing
stage: stage.yaml
start: [56, 140]
steps:
  - press: cross    # fire all the way
  - [96, 124]
  - [80, 88]
  - [32, 88]
  - [16, 124]
  - [50, 136]
  - release: cross
  - wait: 5f
