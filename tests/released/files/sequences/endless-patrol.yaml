# Walk the meadow all night, attacking on the way. Try: waypad run sequences/endless-patrol.yaml --max-time 8h
name: Endless patrol
stage: stages/meadow.yaml
start: camp
steps:
  - repeat: forever
    steps:
      - to: well
      - to: oak
        during:    # mash for as long as this walk lasts
          - repeat: forever
            steps: [{tap: square, gap: 200ms}]
      - do: look-around
      - to: gate
      - {to: camp, label: home}
      - wait: 1s
