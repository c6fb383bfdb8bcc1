stage: {rate: ntsc}
vars: {laps: 0, misses: 0}
steps:
  - repeat: 4
    steps:
      - {tap: cross, label: lap}
      - try: [{until: hp > 50, timeout: 100ms}]
        else: [add: misses]
      - add: laps
  - say: $laps laps and $misses misses
