# FreeDink's first quest, from the title screen to the fed pigs. docs/reference/freedink.md says how to start the game.
# waypad run examples/freedink/quest.yaml --pad keyboard:cross=ctrl,square=space,start=enter --sensor screen
# Each `assume` is how long the step usually takes, for `waypad plan`.
name: Feed the pigs
stage: house.yaml
steps:
  - {until: title, timeout: 1min, assume: 3s, label: title}
  - {hold: [down, right], for: 250ms}
  - {until: on_start, timeout: 3s, assume: 500ms}
  - {tap: cross, gap: 1s, until: not title, timeout: 10s, assume: 1s}
  - {until: can_move, timeout: 1min, assume: 12s} # his mother has her say
  - {warp: hearth, label: house}

  # His mother wanders about, and may stand in the way.
  - try:
      - {to: sack, within: 8}
      - {tap: start, gap: 1s, until: menu, timeout: 5s, assume: 1s}
      - {until: has_sack, timeout: 1s, assume: 0s}
    retries: 3
    else:
      - {tap: start, gap: 1s, until: not menu, timeout: 5s}
      - wait: 2s
  - {tap: right, gap: 300ms}
  - {tap: cross, gap: 300ms}
  - {tap: start, gap: 1s, until: not menu, timeout: 5s, assume: 1s}
  - {until: holds_sack, timeout: 1s, assume: 0s}
  - try:
      - {to: doorway, within: 10}
      - {to: door, until: in_yard, timeout: 5s, assume: 2s}
    retries: 3
    else: [wait: 2s]

  - {warp: doorstep, stage: yard.yaml, label: yard}
  - {to: lane, within: 12}
  - {hold: up, until: at_pen, timeout: 5s, assume: 500ms}

  - {warp: south, stage: pen.yaml, label: pen}
  - try:
      - {to: trough, within: 10}
      - {hold: right, for: 3f} # he throws the way that he faces
      - {tap: cross}
      - {until: fed, timeout: 3s, assume: 1s}
    retries: 3
  - finish: The pigs are fed
