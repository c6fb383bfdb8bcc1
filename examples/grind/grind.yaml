# Pace up and down for random battles, heal when hurt, and go back to a save state after a death.
# Save a state in slot 1 first, on open ground. The addresses are made up: put your game's in their place.
# waypad run examples/grind/grind.yaml --pad virtual --sensor pine --set goal=200 --journal night
name: Grinding
stage:
  unit: 100ms
  rate: ntsc
  memory:
    x: {address: 0x3A1F00, follow: 0x10, type: f32}    # the character is on the heap
    y: {address: 0x3A1F00, follow: 0x18, type: f32}
    hp: {address: 0x3A1F20, type: u16}
    battle: {address: 0x3A2000, type: u8, mask: 0x01}
vars: {goal: 50, wins: 0, deaths: 0, potions: 0}
routines:
  fight:
    - {tap: cross, for: 4f, gap: 8f, until: not battle, timeout: 5min}
    - add: wins
  heal:
    takes: {enough: 60}
    steps:
      - {tap: triangle, for: 4f, gap: 30f, times: 3, until: hp >= enough}
      - add: potions
hooks:
  - watch: {when: battle, then: [{do: fight}]}
  # With a priority, this one breaks into the fight.
  - watch: {when: 0 < hp < 30, for: 3f, every: 5s, priority: 1, then: [{do: heal, with: {enough: 50}}]}
steps:
  - repeat: forever
    until: wins >= goal
    steps:
      - try: [[2, 2], [8, 2]]
        label: lap    # --resume carries on from here
        unless: hp == 0
        retries: 20
        else:
          - add: deaths
          - say: Lost after $wins wins. Loading the state.
          - try: [{load: 1}, {until: hp > 0, timeout: 5s}]    # PCSX2 never says that a load failed
            retries: 10
  - finish: $wins wins, with $deaths deaths and $potions potions
