# Flare's screens, in a window of 640×480, in English and with "Do not use mouse" ticked.
# `reach: field` loads the saved game, or closes what is open.
# The pad is keyboard:up=w,left=a,down=s,right=d,cross=enter,circle=escape.
# Begin a sequence on this stage. Its values and screens last through a warp to a map, such as route-1.yaml.
# After a kill, Flare opens with a message box in which every key means Quit. So give the game
# `lock_files: ~/.config/flare/flare_lock` in games.yaml.
rate: 60
screen:
  size: [640, 480]
  values:
    play_button: {picture: screens/play-game.png, at: [276, 374], resized: false}
    load_button: {picture: screens/load-game.png, at: [366, 390], resized: false}
    defaults_button: {picture: screens/defaults.png, at: [284, 430], resized: false}
    paused: {picture: screens/paused.png, at: [80, 46], resized: false}
    left_panel: {picture: screens/close.png, at: [299, 39], resized: false}
    right_panel: {picture: screens/close.png, at: [619, 39], resized: false}
    topics: {picture: screens/close.png, at: [613, 357], resized: false}
    speech: {picture: screens/more.png, at: [610, 357], resized: false}
    gear: {picture: screens/gear.png, at: [610, 158], resized: false} # under the minimap
    # The chosen button has a brighter border.
    on_play: {colour: fff0c0, in: [274, 370, 90, 1], bar: false, tolerance: 16}
    on_load: {colour: fff0c0, in: [364, 386, 90, 1], bar: false, tolerance: 16}
    on_ok: {colour: fff0c0, in: [274, 398, 90, 1], bar: false, tolerance: 16}
    on_cancel: {colour: fff0c0, in: [274, 454, 90, 1], bar: false, tolerance: 16}
screens:
  title:
    when: play_button
    to:
      saves:
        - {tap: up, gap: 600ms, until: on_play > 0.5, timeout: 5s}
        - tap: cross
  saves:
    when: load_button
    to:
      field: # Delete Save is the next button, so it looks again before it confirms
        - {tap: right, gap: 600ms, until: on_load > 0.5, timeout: 5s}
        - wait: 300ms
        - {if: on_load > 0.5, then: [{tap: cross}]}
      title: [{tap: circle}]
  settings:
    when: defaults_button
    to:
      title:
        - {tap: circle, gap: 600ms, until: on_ok > 0.5, timeout: 3s}
        - {tap: down, gap: 600ms, until: on_cancel > 0.5, timeout: 5s}
        - tap: cross
  pause: {when: paused, to: {field: [{tap: circle}]}}
  panel: {when: left_panel or right_panel, to: {field: [{tap: circle}]}}
  talk: {when: topics or speech, to: {field: [{tap: circle}]}}
  field: {when: gear, to: {pause: [{tap: circle}]}}
lost: [{tap: circle}]
