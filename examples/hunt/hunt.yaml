# Reset until the creature in front of you is a shiny one, and count the tries.
# Save a state in slot 1 first, standing in front of it. The addresses are made up: put your game's in their place.
# waypad run examples/hunt/hunt.yaml --pad retroarch --sensor retroarch
name: Shiny hunt
stage:
  rate: ntsc
  memory:
    battle: {address: 0x0D22, type: u8}
    dv: {address: 0x0D0C, type: u8}
vars: {tries: 0}
steps:
  - repeat: 8h
    steps:
      - add: tries
      - try:
          - load: 1
          - {until: not battle, timeout: 2s}      # an emulator may not say that a load failed
          - wait: $(round(random() * 600))f       # or every try would meet the very same creature
          - {tap: cross, gap: 300ms, until: battle, timeout: 20s}
          - {until: known(dv), timeout: 5s}
        retries: 3
        else: [{say: That went wrong. Trying again.}]
      - if: dv in (0x2A, 0x3A)
        then: [{finish: Found after $tries tries}]
      - if: tries % 100 == 0
        then: [{say: $tries tries so far}]
  - fail: Nothing after $tries tries
