# Dink's home. A cell is a pixel, so every point can be read off a screenshot.
unit: 5.65ms
diagonal: 1.475
origin: top-left
rate: 60
latency: 3f
size: [640, 400]
radius: 4
places:
  hearth: [334, 161]
  sack: [465, 127]
  doorway: [322, 300]
  door: [322, 399]
walls:
  - box: [[280, 205], [362, 252]] # the table
  - box: [[130, 250], [285, 400]] # a bed, and the wall below it
  - box: [[362, 278], [510, 400]] # the same on the right
  - box: [[400, 250], [510, 280]]
screen:
  size: [640, 480]
  values: # these last through the other rooms too
    title: {picture: pictures/title.png, at: [160, 140]}
    on_start: {picture: pictures/start-lit.png, at: [70, 24]}
    can_move: {picture: pictures/life.png, at: [232, 408]}
    menu: {picture: pictures/menu.png, at: [48, 24]}
    vines: {picture: pictures/vines.png, at: [78, 96], resized: false} # round every list of choices
    restart_entry: {picture: pictures/restart.png, at: [292, 167], resized: false}
    quit_entry: {picture: pictures/quit.png, at: [268, 186], resized: false}
    on_continue: {colour: ffffff, in: [288, 225, 64, 14], bar: false} # the chosen entry is white
    has_sack: {picture: pictures/sack-owned.png, at: [358, 92]}
    holds_sack: {picture: pictures/sack-held.png, at: [570, 422]}
    in_yard: {picture: pictures/chimney.png, at: [262, 68]}
    at_pen: {picture: pictures/fence.png, at: [122, 14]}
    fed: {picture: pictures/come-on-pigs.png, in: [130, 100, 260, 90]}
  position: {room: pictures/house.jpg, size: [24, 72], in: [120, 0, 400, 400]}
screens: # these last through the other rooms too
  title:
    when: title
    to:
      field: # a new game
        - {hold: [down, right], for: 250ms}
        - {until: on_start, timeout: 3s}
        - {tap: cross, gap: 1s, until: not title, timeout: 10s}
        - {until: can_move, timeout: 1min} # his mother has her say
  inventory: {when: menu, to: {field: [{tap: start}]}}
  escape_menu:
    when: vines and (restart_entry or quit_entry)
    to: {field: [{tap: up, gap: 500ms, until: on_continue > 0.05, timeout: 5s}, {tap: cross}]}
  choice: {when: vines} # no answer is safe in every talk
  field: {when: can_move, to: {inventory: [{tap: start}]}}
lost: [{tap: square}] # skips a line of speech
