"""Holds to a pad, on time. This is the only part that knows the wall clock.

`run.Run` owns a pad from opening to closing, and releases everything however the run ends. `pacing.Pacer` decides when
each hold starts, `clock.Waiter` gets there precisely, and `controls.Controls` carries requests to stop and pause.
"""
