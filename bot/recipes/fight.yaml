# `battle` is a picture of something small and still that shows throughout every battle, and nowhere else.
version: 1
name: Pace and fight
about: Paces until a battle starts, and taps one button until it is over. Stand where battles begin first.
settings:
  goal: {ask: "How many battles?", default: 500, min: 1}
  way: {ask: "Which way does it pace?", default: left and right, options: [left and right, up and down]}
  stride: {ask: "For how many seconds each way?", default: 1, min: 0.1, max: 60}
  attack:
    ask: Which button fights?
    default: cross
    options: &buttons [cross, circle, square, triangle, l1, r1, l2, r2, start, select, up, down, left, right]
  back: {ask: "Which button closes a stray menu?", default: circle, options: *buttons}
vars: {battles: 0}
routines:
  walk:
    takes: {to: left}
    steps: [{hold: $to, for: $(stride)s, until: battle}]
steps:
  - repeat: forever
    until: battles >= goal
    steps:
      - label: lap
        try:
          - repeat: forever
            until: battle
            timeout: 5min
            steps:
              - if: way == "up and down"
                then: [{do: walk, with: {to: up}}, {do: walk, with: {to: down}}]
                else: [{do: walk, with: {to: left}}, {do: walk, with: {to: right}}]
          - repeat: forever    # an attack may hide the picture for a moment, so it looks again
            until: not battle
            timeout: 10min
            steps:
              - {tap: $attack, for: 80ms, gap: 300ms, until: not battle}
              - wait: 1s
        retries: 3
        else: [{tap: $back, for: 80ms, gap: 1s, times: 3}]
      - add: battles
  - finish: "Battles fought: $battles"
