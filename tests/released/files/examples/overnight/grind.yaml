# Walk from the hall to the cave, fight what lives there, and walk back, until health runs low.
# waypad run examples/overnight/grind.yaml --pad virtual --sensor pine --max-time 8h
name: Overnight in the cave
stage: hall.yaml
start: fountain
hooks:
  - watch: {when: {hp: {below: 30}}, then: stop}
routines:
  fight:
    - tap: circle
    - {wait: {battle: 1}, timeout: 10s, assume: 1s}
    - {repeat: forever, until: {battle: 0}, timeout: 5min, assume: 20s, steps: [{tap: cross, for: 4f, gap: 8f}]}
steps:
  - repeat: forever
    steps:
      - {to: cave-door, label: hall}
      - tap: circle
      - {wait: {room: 2}, timeout: 20s, assume: 2s}    # however long it takes to load
      - {warp: [1, 1], stage: cave.yaml}
      - {to: nest, label: cave}
      - do: fight
      - {to: way-out, label: home}
      - tap: circle
      - {wait: {room: 1}, timeout: 20s, assume: 2s}
      - {warp: [11, 6], stage: hall.yaml}
      - to: fountain
