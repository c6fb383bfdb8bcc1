"""Holds to a pad, on time. This is the only part that knows the wall clock.

`run.Run` owns a pad from opening to closing, and releases everything however the run ends. It keeps the origin of game
time, and sits out pauses. `pacing.Pacer` decides when each hold starts, or `queueing.Queuer` leaves that to the pad.
`clock.Waiter` meets a deadline precisely, and `controls.Controls` carries requests to stop and pause.
"""
