# Every walk finds its own way round the walls. `waypad plan sequences/cave.yaml --svg cave.svg` draws it.
name: Through the cave
stage:
  unit: 100ms
  rate: ntsc
  radius: 0.3
  walls:
    - map: |
        ########################
        #......#........#......#
        #......#........#......#
        #......#...............#
        #...............#......#
        #......#........#......#
        ####.###........####.###
        #......#........#......#
        #......#........#......#
        #......#........#......#
        ########################
    - polygon: [[10, 3], [14, 4], [11.5, 7.5]]
    - {line: [[18, 8], [21, 7]], radius: 0.15}
start: [2, 2]
steps:
  - [2, 9]
  - [22, 9]
  - [18, 2]
  - tap: cross
