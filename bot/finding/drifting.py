"""In some games the pad changes a speed, and the character never stops. No walk can be planned in such a game.

Its position still shows: during each rest it changes in proportion to a value that the pad changes.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bot.finding.filming import LENGTHS, Histories, histories
from bot.finding.places import Numbers, Place, apart
from bot.finding.ram import Film

_MOST_SPEEDS = 100
_NEAR = 1024  # bytes between a speed and its position
_ALIKE = 0.25
_BETTER = 0.2
_LEAST_SHARE = 0.65  # of the rests, since the character may bounce during some


class _Speed(NamedTuple):
    place: Place
    doubt: float
    axis: int
    at_rests: Numbers


class Drifter(NamedTuple):
    place: Place
    doubt: float
    axis: int
    speed: Place


def drifters(film: Film, ram_size: int) -> list[Drifter]:
    """Give the likeliest position on each axis that has one."""
    speeds = [speed for some in histories(film, ram_size) for speed in _speeds(some, ram_size)]
    speeds = sorted(speeds, key=lambda speed: speed.doubt)[:_MOST_SPEEDS]
    rests_ms = np.diff(film.times_ms)[::2, None]
    every = histories(film, ram_size) if speeds else ()
    found = apart(each for some in every for each in _driven(some, speeds, some.standing / rests_ms, ram_size))
    axes = [best for axis in (0, 1) if (best := [each for each in found if each.axis == axis][:_MOST_SPEEDS])]
    return list(min(itertools.product(*axes), key=_doubt))


def _doubt(chosen: tuple[Drifter, ...]) -> float:
    """A game lays out both axes alike. What only chases the character, such as an enemy, lies elsewhere."""
    layouts = {(each.place.kind, each.speed.address - each.place.address) for each in chosen}
    return sum(each.doubt for each in chosen) + 0.2 * len(layouts)


def _speeds(some: Histories, ram_size: int) -> Iterator[_Speed]:
    """A speed keeps its size during rests, and changes it in the walks along one axis. A bounce only turns it."""
    sizes = some._replace(numbers=np.abs(some.numbers))
    changes, restless = (sizes.walking != 0).sum(axis=1), (sizes.standing != 0).mean(axis=0)
    lead = np.abs(changes[0] - changes[1])
    doubt = restless - lead / len(LENGTHS) + some.kind.doubt(some.has_changed, ram_size)
    fitting = np.flatnonzero((lead >= 2) & (restless < 1 - _LEAST_SHARE))
    for index in fitting[np.argsort(doubt[fitting], kind="stable")[:_MOST_SPEEDS]]:
        place = Place(int(some.addresses[index]), some.kind)
        yield _Speed(place, float(doubt[index]), int(changes[:, index].argmax()), some.numbers[::2, index].copy())


def _driven(some: Histories, speeds: list[_Speed], rates: Numbers, ram_size: int) -> Iterator[Drifter]:
    doubts = some.kind.doubt(some.has_changed, ram_size)
    for speed in speeds:
        near = np.flatnonzero(np.abs(some.addresses - speed.place.address) <= _NEAR)
        shares = _shares(rates[:, near], speed)
        like_a_clock = max(_shares(np.array([[1.0, -1.0]]), speed))  # which would fit any value that seldom changes
        for index in np.flatnonzero(shares >= max(_LEAST_SHARE, like_a_clock + _BETTER)):
            doubt = 1 - shares[index] + doubts[near[index]] + 0.1 * speed.doubt
            yield Drifter(Place(int(some.addresses[near[index]]), some.kind), float(doubt), speed.axis, speed.place)


def _shares(rates: Numbers, speed: _Speed) -> Numbers:
    """Give, for each column of rates, the share of the rests in which it is one multiple of the speed."""
    moves = speed.at_rests != 0
    ratios = (rates / np.where(moves, speed.at_rests, 1)[:, None])[moves]
    usual = np.median(ratios, axis=0)
    shares: Numbers = (np.abs(ratios - usual) < _ALIKE * usual).sum(axis=0) / len(moves)
    return shares
