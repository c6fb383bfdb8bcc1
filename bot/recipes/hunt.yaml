# `encounter` is a picture of something that shows at every encounter, rare or not.
# `usual` is a picture of the usual look, which a rare one does not have.
version: 1
name: Reset until something rare shows
about: >-
  Taps through to an encounter, and resets the game if it looks as usual. It stops at the first that looks different.
  Save just before the encounter first.
settings:
  advance:
    ask: Which button leads from the title screen to the encounter?
    default: cross
    options: [cross, circle, square, triangle, l1, r1, l2, r2, start, select, up, down, left, right]
  reset: {ask: "Which buttons reset the game? Put + between them.", default: l1 + r1 + start + select}
  patience: {ask: "Within how many seconds of the encounter does the usual look show?", default: 5, min: 0.5, max: 120}
vars: {resets: 0}
steps:
  - repeat: forever
    steps:
      - {label: lap, tap: $advance, for: 80ms, gap: 300ms, until: encounter, timeout: 5min}
      - choose: [{when: usual, then: [{wait: 500ms}]}]
        timeout: $(patience)s
        else:
          - {if: not encounter or not known(usual), then: [{fail: The encounter could not be judged.}]}
          - finish: "This one looks different. Resets before it: $resets"
      - {if: not usual, then: [{finish: "The usual look did not stay. Resets before it: $resets"}]}
      - {hold: $reset, for: 500ms}
      - {until: not encounter, timeout: 30s}
      - add: resets
      - wait: $(round(random() * 1000))ms    # or a game that draws by the clock gives the same one each time
