# Press each control in turn, to bind the pad in an emulator's settings:
#
#     waypad run sequences/bind-the-pad.yaml --pad virtual
#
# Open the emulator's page of bindings. Each time that this names a control, click that control's box within 3 s.
name: Bind the pad
vars: {pause: 3}    # seconds; --set pause=5 gives more time
routines:
  button:
    takes: {which: cross}
    steps:
      - say: "Next: $which"
      - wait: $(pause)s
      - {tap: $which, for: 300ms}
  tilt:
    takes: {which: left stick up, left: [0, 0], right: [0, 0]}
    steps:
      - say: "Next: $which"
      - wait: $(pause)s
      - {stick: {left: $left, right: $right}, for: 300ms}
steps:
  - wait: 5s
  - {do: button, with: {which: up}}
  - {do: button, with: {which: down}}
  - {do: button, with: {which: left}}
  - {do: button, with: {which: right}}
  - {do: button, with: {which: triangle}}
  - {do: button, with: {which: circle}}
  - {do: button, with: {which: cross}}
  - {do: button, with: {which: square}}
  - {do: button, with: {which: select}}
  - {do: button, with: {which: start}}
  - {do: button, with: {which: l1}}
  - {do: button, with: {which: l2}}
  - {do: button, with: {which: l3}}
  - {do: button, with: {which: r1}}
  - {do: button, with: {which: r2}}
  - {do: button, with: {which: r3}}
  - {do: tilt, with: {which: left stick up, left: [0, 1]}}
  - {do: tilt, with: {which: left stick down, left: [0, -1]}}
  - {do: tilt, with: {which: left stick left, left: [-1, 0]}}
  - {do: tilt, with: {which: left stick right, left: [1, 0]}}
  - {do: tilt, with: {which: right stick up, right: [0, 1]}}
  - {do: tilt, with: {which: right stick down, right: [0, -1]}}
  - {do: tilt, with: {which: right stick left, right: [-1, 0]}}
  - {do: tilt, with: {which: right stick right, right: [1, 0]}}
