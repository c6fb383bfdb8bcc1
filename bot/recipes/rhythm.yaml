# `cue` is a picture of something that appears as a round begins, and stays until it ends.
version: 1
name: Keep a rhythm
about: Waits for a round to begin, and taps a button on each beat until it ends. Press Start before the round begins.
settings:
  goal: {ask: "How many rounds?", default: 1, min: 1}
  pace: {ask: "How many beats a minute?", default: 120, min: 1, max: 400}
  button:
    ask: Which button?
    default: cross
    options: [cross, circle, square, triangle, l1, r1, l2, r2, start, select, up, down, left, right]
  delay: {ask: "How many milliseconds into the round is the first beat?", default: 0, min: 0, max: 60000}
vars: {rounds: 0, beats: 0}
steps:
  - repeat: forever
    until: rounds >= goal
    steps:
      - {label: lap, until: not cue}    # a round that has begun already gives no first beat
      - until: cue
      - wait: $(delay)ms
      - sync: 0
      - repeat: forever
        until: not cue
        timeout: never
        steps:
          - {hold: $button, for: 60ms}
          - add: beats
          - at: $(60000 / pace)ms    # counted from the last beat's exact time, so that it does not drift
          - sync: 0
      - add: rounds
  - finish: "Rounds played: $rounds"
