"""This tells the steering that moved the character from the steering that did not, as in a menu or against a wall."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from bot.gamepad import CENTRE, OPPOSITES, PadState
from bot.recording.track import Flags, Track, bridged, stretches
from bot.sequence.stage import Stage

DPAD = frozenset().union(*OPPOSITES)


def flags_of(states: list[PadState], test: Callable[[PadState], object]) -> Flags:
    return np.array([bool(test(state)) for state in states], bool)


def is_steered(state: PadState) -> bool:
    return bool(state.buttons & DPAD) or state.left != CENTRE


@lru_cache(maxsize=4096)
def without(state: PadState, *, dpad: bool = True, stick: bool = True) -> PadState:
    return PadState(state.buttons - DPAD if dpad else state.buttons, CENTRE if stick else state.left, state.right)


def cut(played: list[PadState], track: Track, stage: Stage) -> tuple[list[tuple[int, int]], list[PadState]]:
    """Give the start and the end of each walk, and the states without the steering that made those walks."""
    moving = bridged(track.moving(), track.brief)
    by_dpad = flags_of(played, lambda state: state.buttons & DPAD)
    by_stick = flags_of(played, lambda state: state.left != CENTRE)
    usual, other = (by_dpad, by_stick) if stage.walk == "dpad" else (by_stick, by_dpad)
    for start, end in stretches(other):  # in a game that takes both, the person may have used the other
        other[start:end] = not usual[start:end].any()
    brief, has_jumped = round(track.brief), np.zeros(len(played), bool)
    for jump in track.jumps:
        has_jumped[jump.left : jump.arrived] = True
    for steering in (by_dpad, by_stick):
        for start, end in stretches(steering):
            shown = moving[start : end + brief * stage.tiles]  # a step may show only once it is over
            with_ends = bridged(np.concatenate([[True], shown, [True]]), brief)  # a wind-up is part of the walk
            steering[start:end] = with_ends[1 : 1 + end - start] & shown.any()
        steering &= ~has_jumped
    pairs = zip(played, by_dpad.tolist(), by_stick.tolist(), strict=True)
    kept = [without(state, dpad=dpad, stick=stick) for state, dpad, stick in pairs]
    walking = bridged(by_dpad | by_stick, brief)
    for start, end in stretches(walking & ~by_dpad & ~by_stick):  # a stop to press something stays a stop
        walking[start:end] = len(set(kept[start - 1 : end + 1])) == 1
    return stretches(walking & ~has_jumped), kept
