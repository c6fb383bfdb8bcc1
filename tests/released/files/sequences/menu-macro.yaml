# Save the game from the pause menu. Nothing walks, so it needs no stage.
name: Save the game
routines:
  confirm:
    - tap: cross
    - wait: 500ms    # let the next screen open
steps:
  - tap: start
  - wait: 400ms
  - {tap: down, times: 3, gap: 120ms}    # to "Save"
  - do: confirm
  - do: confirm    # the first slot
  - tap: left      # "Overwrite?" starts on No
  - do: confirm
  - {wait: 2s, label: saving}
  - {tap: circle, times: 2, gap: 300ms}
