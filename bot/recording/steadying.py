"""A real stick trembles, and rests a little off its centre. Steadying keeps only the tilts that a person meant."""

from __future__ import annotations

import math

from bot.gamepad import CENTRE, PadState, Stick

_DEAD = 0.2
_MOST_DRIFT = 0.35  # a stick that starts farther out than this is being held there
_MARGIN = 0.06  # noise is taken to be smaller than this
_MOVED = 0.2
_SETTLED_MS = 100
_APART_MS = 33
_STEPS = 20


class SteadyStick:
    """A large move counts at once, and a small one only when it has lasted."""

    def __init__(self, rest: Stick) -> None:
        drift = math.hypot(*rest)
        self._dead = max(_DEAD, drift + 2 * _MARGIN) if drift < _MOST_DRIFT else _DEAD
        self._tilt = CENTRE
        self._changed_ms = self._near_ms = -math.inf

    def follow(self, raw: Stick, now_ms: float) -> Stick:
        if math.hypot(*raw) < self._dead + (_MARGIN if self._tilt == CENTRE else -_MARGIN):
            raw = CENTRE
        if (distance := math.dist(raw, self._tilt)) <= _MARGIN:
            self._near_ms = now_ms
        is_meant = raw == CENTRE or distance > _MOVED or now_ms - self._near_ms >= _SETTLED_MS
        if is_meant and now_ms - self._changed_ms >= _APART_MS and (tilt := _rounded(raw)) != self._tilt:
            self._tilt, self._changed_ms, self._near_ms = tilt, now_ms, now_ms
        return self._tilt


def _rounded(tilt: Stick) -> Stick:
    x, y = (round(part * _STEPS) / _STEPS + 0.0 for part in tilt)
    return x, y


class Steadier:
    def __init__(self, first: PadState) -> None:
        self._left, self._right = SteadyStick(first.left), SteadyStick(first.right)

    def follow(self, raw: PadState, now_ms: float) -> PadState:
        return PadState(raw.buttons, self._left.follow(raw.left, now_ms), self._right.follow(raw.right, now_ms))
