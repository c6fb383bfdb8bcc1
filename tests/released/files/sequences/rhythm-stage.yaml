# A rhythm-game stage: stand on each marker before its beat, and hit it on the beat.
# `waypad check` names any beat that the character cannot reach in time.
name: Rhythm stage
stage:
  unit: 90ms
  size: [12, 12]
  rate: ntsc
tempo: 140
start: [6, 6]
routines:
  roll:    # three hits, half a beat apart
    - sync: 0
    - {at: 0, tap: square}
    - {at: 1/2 beat, tap: square}
    - {at: 1 beat, tap: square}
steps:
  - tap: start
  - wait: 1.5s    # from Start to the first beat of the song
  - sync: 0       # beats count from here
  - [3, 9]
  - {at: 2beats, tap: square}
  - [9, 9]
  - {at: 4beats, tap: square}
  - [10, 3]
  - {at: 6beats, hold: square, for: 1beat}
  - [6, 6]
  - at: 9beats
  - label: chorus
    repeat: 2
    steps:
      - sync: 0    # each pass counts its own six beats, and none drifts from the song
      - [2, 2]
      - {at: 2beats, tap: square}
      - [6, 6]
      - {at: 4beats, do: roll}
      - at: 2beats    # `roll` set the count to 0 at beat 4
