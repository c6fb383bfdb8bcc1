# Needs its plug-in: waypad run examples/stamina.yaml --plugin examples/stamina.py
name: A long march
stage: {unit: 100ms, rate: pal}
hooks:
  - stamina:
      lasts: 1s
      rest: [{tap: triangle}, {wait: 400ms}]
steps:
  - [25, 0]
