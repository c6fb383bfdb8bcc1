# Walk from the hall to the cave, fight what lives there, and walk back, until health runs low.
# waypad run examples/overnight/grind.yaml --pad virtual --sensor pine --max-time 8h
name: Overnight in the cave
stage: hall.yaml
start: fountain
vars: {laps: 0}
hooks:
  - watch: {when: hp < 30, then: stop}
routines:
  fight:
    - {tap: circle, gap: 500ms, until: battle, timeout: 10s, assume: 1s}
    - {tap: cross, for: 4f, gap: 8f, until: not battle, timeout: 5min, assume: 20s}
steps:
  - repeat: forever
    steps:
      # The door opens as the character comes near, so the walk ends when the room changes.
      - {to: cave-door, until: room == 2, timeout: 20s, assume: 3s, label: hall}
      - {warp: [3, 1], stage: cave.yaml}
      - {to: nest, label: cave}
      - do: fight
      - {to: way-out, until: room == 1, timeout: 20s, assume: 3s, label: home}
      - {warp: [9, 6], stage: hall.yaml}
      - to: fountain
      - add: laps
      - say: Lap $laps is done
