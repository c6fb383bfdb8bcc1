# Laps of Perdition Harbor that go on through a crash, a freeze or a stray key.
# Save a game in that town, set up as screens.yaml says. docs/reference/games.md has its games.yaml.
version: 1
stage: screens.yaml
vars: {laps: 0, goal: 100}
routines:
  go:
    takes: {place: [0, 0]}
    steps:
      - try:
          - try:
              - {until: known(x), timeout: 5s}
              - {to: $place, within: 13, timeout: 8s}
            retries: 6
            else: [{reach: field}]
        retries: 3
        else: [{restart: game}, {reach: field}] # back to the last save, if the hero has strayed off the map
steps:
  - reach: field
  - {warp: [1300, 414], stage: route-1.yaml}
  - repeat: forever
    until: laps >= goal
    steps:
      - {label: lap, do: go, with: {place: [1149, 380]}}
      - {do: go, with: {place: [1396, 462]}}
      - add: {laps: 1}
