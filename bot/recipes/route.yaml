# The steps between `lap` and `add` are one lap, which ends where it began.
version: 1
name: Repeat a recorded route
about: Plays one recorded lap again and again. Stand where the recording began first.
settings:
  goal: {ask: "How many laps?", default: 100, min: 1}
vars: {laps: 0}
steps:
  - repeat: forever
    until: laps >= goal
    steps:
      - label: lap
      - fail: No lap has been recorded yet.
      - add: laps
  - finish: "Laps played: $laps"
