"""How full a bar is, such as one of health.

A missing colour alone does not make a bar empty: a menu may lie over it, or the screen may be fading. So before it says
0, a meter looks for the bar itself, by the edges round it or by what it saw round it while it was filled.
"""

from __future__ import annotations

import cv2
import numpy as np

from bot.vision.colours import BLANK, ColourRange, is_blank
from bot.vision.images import Area, Image, Pyramid, cut, grey, grown, overlap, strongest_channel, tints
from bot.vision.result import Recognition

_COVERED, _NO_BAR, _FADED = "something lies over the bar", "no bar shows", "the bar is dimmed or washed out"
_REACH = 14  # pixels from the area within which the bar's edges must lie
_COLUMN = 0.1  # a column with this share of the colour is filled, since words may be written over the rest
_SOLID = 0.6  # some row of the filled part has this share of the colour
_EDGE, _STRAIGHT = 14, 0.85  # an edge is a step of these levels, along this share of a side
_ALIKE, _MOSTLY = 30, 0.8  # levels, and a share of the columns
_TINT, _VIVID, _SAME_HUE = 11, 55, 0.85  # levels from grey, and a cosine
_LIT, _DARK_FRAME = 170, 110
_FADE = 0.72
_WRITING, _UNDER_WRITING = 60, 0.45  # levels that words add to a column's range, and the share of the tint they leave
_EXACT = 16  # levels
_A_FEW = 0.03  # of the columns


class _Strip:
    """A bar's area with its surroundings, turned to lie from left to right."""

    def __init__(self, frame: Pyramid, area: Area) -> None:
        wanted = grown(area, _REACH)
        x, y, width, height = inside = overlap(wanted, frame.area)
        left, top = x - wanted[0], y - wanted[1]
        margins = top, wanted[3] - height - top, left, wanted[2] - width - left
        image = cv2.copyMakeBorder(cut(frame.image, inside), *margins, cv2.BORDER_CONSTANT)
        self.whole = image if area[2] >= area[3] else cv2.transpose(image)
        self.inner = self.whole[_REACH:-_REACH, _REACH:-_REACH]
        self.thickness, self.length = self.inner.shape[:2]
        sides = self.whole[_REACH - 2 : _REACH], self.whole[-_REACH : 2 - _REACH]
        self.sides: Image = np.stack([side[:, _REACH:-_REACH].mean(axis=0) for side in sides])
        """The colour just outside each column, on both sides."""
        self.columns: Image = np.sort(self.inner, axis=0)[self.thickness // 2].astype(float)

    def has_edges(self) -> bool:
        """Tell whether an even band runs along the area, with a straight edge on both sides and at an end."""
        rows = np.median(self.inner, axis=1, keepdims=True)
        if (np.abs(self.inner - rows).max(axis=2) < 1.5 * _ALIKE).mean() < _SOLID:
            return False
        along = _straight(self.whole[:, _REACH:-_REACH])
        quarter = self.thickness // 4
        across = _straight(self.whole[_REACH + quarter : -_REACH - quarter].swapaxes(0, 1))
        middle, near = len(along) // 2, _REACH + min(self.thickness, _REACH)
        return bool(along[:middle].any() and along[middle:].any() and (across[:near].any() or across[-near:].any()))


def _straight(image: Image) -> Image:
    """Tell for each row whether an edge runs along it."""
    steps = np.abs(image[2:].astype(np.int16) - image[:-2]).max(axis=2)
    found: Image = (steps > _EDGE).mean(axis=1) > _STRAIGHT
    return found


def _alike(colours: Image, others: Image) -> Image:
    alike: Image = np.abs(colours - others).max(axis=-1) < _ALIKE
    return alike


class Meter:
    def __init__(self, wanted: ColourRange, area: Area) -> None:
        self._wanted, self._area = wanted, area
        self._filled: _Strip | None = None
        """The bar as it was when it last had a filling."""
        self._empty: Image | None = None
        """The colour that its empty part has had."""

    def read(self, frame: Pyramid) -> Recognition:
        strip = _Strip(frame, self._area)
        mask, distance = self._filling(strip), self._wanted.distance(strip.inner)
        start, end = _longest_run(mask.mean(axis=0) >= _COLUMN, max(3, 2 * strip.thickness))
        is_at_an_end = min(start, strip.length - end) <= max(4, strip.thickness)
        if end > start and is_at_an_end and mask[:, start:end].mean(axis=1).max() >= _SOLID:
            value, reason = (end - start) / strip.length, self._doubt_of_filling(strip, start, end)
            if self._spills(strip, start, end):
                is_a_panel = value == 1 and distance <= _EXACT and not self._filled  # then no bar was meant
                reason = "" if is_a_panel else _NO_BAR
            elif not reason:
                self._learn(strip, start, end)
        elif (
            mask.mean() > 0.01
            and not self._filled
            and self._has_the_hue(strip).mean() < 2 * mask.any(axis=0).mean()
            and not self._spills(strip, start, end)
        ):
            value, reason = float(mask.mean()), ""  # a row of hearts, say
        else:
            value, reason = self._unfilled(strip, mask, frame)
        return Recognition(None, distance, reason) if reason else Recognition(value, distance, "" if value else "empty")

    def _filling(self, strip: _Strip) -> Image:
        """Mask the colour, with what is left of it where the picture is washed out or words are smeared over it."""
        mask: Image = self._wanted.patches(strip.inner) > 0
        if not (is_plain := mask.mean(axis=0) >= _SOLID).any():
            return mask
        own = np.median(strip.columns[is_plain], axis=0)
        if (strength := float(np.linalg.norm(tint := tints(own)))) < 2 * _TINT:
            return mask
        ranges, seen = np.ptp(grey(strip.inner), axis=0), tints(strip.inner)
        is_written = ranges > np.median(ranges[is_plain]) + _WRITING
        shares = seen @ tint / strength**2
        is_empty = ~is_written & ~mask.any(axis=0)  # many a bar's empty part is its own colour, darker
        least = max(_UNDER_WRITING, (1 + np.median(shares.max(axis=0)[is_empty])) / 2 - 0.1 if is_empty.any() else 0)
        is_tinted = (shares > least) & (shares * strength > _SAME_HUE * np.linalg.norm(seen, axis=2))
        filling: Image = mask | (is_tinted & is_written) | (np.abs(strip.inner - own).max(axis=2) < _ALIKE / 3)
        return filling

    def _spills(self, strip: _Strip, start: int, end: int) -> bool:
        """Tell whether the colour goes on to one side with no edge, as that of a sky does."""
        if end <= start:
            return False
        rows = np.median(strip.whole[:, _REACH + start : _REACH + end], axis=1)
        is_coloured = self._wanted.pixels(rows[None].astype(np.uint8), 1.5)[0] > 0
        return bool(is_coloured[: _REACH + 1].all() or is_coloured[-_REACH - 1 :].all())

    def _unfilled(self, strip: _Strip, mask: Image, frame: Pyramid) -> tuple[float, str]:
        if mask.mean() > 0.01:
            return 0, _FADED if self._has_the_hue(strip).mean() > mask.any(axis=0).mean() else _NO_BAR
        return 0, BLANK if is_blank(frame) else self._doubt_of_emptiness(strip, frame)

    def _learn(self, strip: _Strip, start: int, end: int) -> None:
        self._filled = strip
        beyond = strip.columns[end + 2 :] if start < strip.length - end else strip.columns[:start][::-1][2:]
        if len(beyond) > strip.thickness:
            self._empty = np.median(beyond[: 2 * strip.thickness], axis=0)

    def _doubt_of_filling(self, strip: _Strip, start: int, end: int) -> str:
        """Say why the filling may go on beyond where it seems to end."""
        reach, own = max(4, strip.thickness // 2), np.median(strip.columns[start:end], axis=0)
        is_missed = (np.abs(strip.columns - own).max(axis=1) < _ALIKE / 2) & self._has_the_hue(strip)
        is_missed[start:end] = False
        if is_missed.sum() > max(2, _A_FEW * strip.length):
            return _FADED
        for beyond in (slice(end + 2, end + 2 + reach), slice(max(0, start - 2 - reach), max(0, start - 2))):
            if len(columns := strip.columns[beyond]) < reach:
                continue
            if self._filled:
                is_kept, sides = _alike(strip.sides, self._filled.sides), strip.sides[:, beyond]
                is_broken = (
                    not is_kept[:, beyond].any() and not _alike(sides, strip.sides[:, start:end].mean(1)[:, None]).any()
                )
                if is_broken and is_kept[:, start:end].mean() > _MOSTLY and _alike(sides, columns).mean() > 0.5:
                    return _COVERED
        return ""

    def _doubt_of_emptiness(self, strip: _Strip, frame: Pyramid) -> str:
        before = self._filled
        is_in_place = before is not None and _alike(strip.sides, before.sides).all(axis=0).mean() > _MOSTLY
        if not (is_in_place or strip.has_edges()):
            return _COVERED if before else _NO_BAR
        has_faded = before is not None and not is_in_place and strip.sides.mean() < _FADE * before.sides.mean()
        if strongest_channel(frame.image[::2, ::2]).max() < _DARK_FRAME:
            return _FADED
        is_unlike = self._is_unlike_its_empty_part(strip)
        tinted, vivid = self._has_the_hue(strip) & is_unlike, np.abs(tints(strip.columns)).max(axis=1) > _VIVID
        # Many a bar's empty part is its own colour, darker. A veil would dim its frame too.
        is_frame_lit = is_in_place or (strip.sides.max(axis=2).mean() > _LIT / 2 and not has_faded)
        is_dark = np.median(strip.columns.max(axis=1)) < 0.5 * self._wanted.colour.max()
        if tinted.mean() > _A_FEW and not (
            is_dark and is_frame_lit and self._empty is None and tinted.mean() > _MOSTLY
        ):
            return _FADED
        if (vivid & is_unlike & ~tinted).mean() > _A_FEW:
            return "the bar has another colour"
        is_other = self._empty is not None and is_unlike.mean() > _MOSTLY and not is_in_place
        is_grey = np.abs(tints(self._wanted.colour)).max() < _TINT  # then no hue tells of a faded filling
        return _COVERED if is_other else _FADED if is_grey and has_faded and is_unlike.mean() > _A_FEW else ""

    def _is_unlike_its_empty_part(self, strip: _Strip) -> Image:
        """A filling that has faded may be as dark as that part was, but it keeps its tint."""
        if self._empty is None:
            return np.ones(strip.length, bool)
        has_other_tint = np.abs(tints(strip.columns - self._empty)).max(axis=1) > 1.5 * _TINT
        unlike: Image = ~_alike(strip.columns, self._empty) | has_other_tint
        return unlike

    def _has_the_hue(self, strip: _Strip) -> Image:
        """Tell for each column whether it could be the bar's colour, dimmed or washed out."""
        seen, own = tints(strip.columns), tints(self._wanted.colour)
        lengths = np.linalg.norm(seen, axis=1)
        found: Image = (lengths > _TINT) & (seen @ own > _SAME_HUE * lengths * max(_TINT, np.linalg.norm(own)))
        return found


def _longest_run(is_filled: Image, widest_gap: int) -> tuple[int, int]:
    if not len(places := np.flatnonzero(is_filled)):
        return 0, 0
    run = max(np.split(places, np.flatnonzero(np.diff(places) > widest_gap) + 1), key=len)
    return int(run[0]), int(run[-1]) + 1
