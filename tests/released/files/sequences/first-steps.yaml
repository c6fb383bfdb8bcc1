# Walk from (4, 10) to (8, 2): right and down together for 565.685 ms, then down alone for 400 ms.
stage:
  unit: 100ms    # the time that the character takes to cross one cell
start: [4, 10]
steps:
  - [8, 2]
