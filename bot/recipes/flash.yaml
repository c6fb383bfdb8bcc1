# `flash` is the colour of an area while it flashes.
version: 1
name: React to a flash
about: Taps a button once at each flash, as to dodge lightning or to hook a fish. Stand where the flashes come first.
settings:
  goal: {ask: "How many flashes?", default: 200, min: 1}
  button:
    ask: Which button?
    default: cross
    options: [cross, circle, square, triangle, l1, r1, l2, r2, start, select, up, down, left, right]
  delay: {ask: "How many milliseconds after the flash?", default: 0, min: 0, max: 10000}
vars: {flashes: 0}
steps:
  - repeat: forever
    until: flashes >= goal
    steps:
      - {label: lap, until: flash < 0.25}
      - until: flash > 0.5
      - wait: $(delay)ms
      - {tap: $button, for: 80ms}
      - add: flashes
  - finish: "Flashes answered: $flashes"
