"""The report: one page, with no script and no other file, filled in from `report.html.jinja`."""

from __future__ import annotations

import base64
import contextlib
import functools
import math
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from bot.errors import UsageError, printable_lines
from bot.files import read_bytes, replacing
from bot.formatting import plural, show_ms
from bot.night.digest import EventDigest, lateness_of, routes_of
from bot.night.format import REPORT, Summary, Values, frame_path, main_values, read_summary
from bot.night.incidents import Frame, Incidents
from bot.night.streams import losses
from bot.planner.endless import HOUR_MS
from bot.player.report import Ending
from bot.views.svg import draw_stage

_PICTURE_BYTES = 24 << 20


def write_report(folder: Path) -> Path:
    """Write the report of a journal into its folder, and return the file's path."""
    summary, events, room = read_summary(folder), EventDigest(folder), _PICTURE_BYTES

    def an_hour(count: float) -> str:
        return f"{count * HOUR_MS / summary.played_ms:,.1f}" if summary.played_ms >= 1 else ""

    def change_an_hour(first: str, last: str) -> str:
        with contextlib.suppress(ValueError):
            return an_hour(float(last) - float(first)) if last != first else ""
        return ""

    def with_pictures(frames: list[Frame]) -> list[tuple[Frame, str]]:
        """Return each frame with its JPEG in base64. The latest have first claim on the room."""
        nonlocal room
        found = []
        for frame in reversed(frames):
            with contextlib.suppress(UsageError):  # it has made way for newer ones, or the page is full
                room -= len(jpeg := read_bytes(frame_path(folder, frame.number), room, ""))
                found.append((frame, base64.b64encode(jpeg).decode()))
        return found[::-1]

    incidents = Incidents(folder, summary, events)
    counted = {place: step.count for place, step in events.failures.items()}
    lateness, bars = lateness_of(folder, summary.played_ms)
    page = _template().render(
        summary=summary,
        ending=ending_of(summary),
        events=events,
        caught=counted if not summary.end or summary.end.caught is None else summary.end.caught,
        losses=losses(folder, summary),
        scenes=routes_of(folder, summary),
        lateness=lateness,
        bars=bars,
        an_hour=an_hour,
        change_an_hour=change_an_hour,
        with_pictures=with_pictures,
        incidents=incidents,
        folder=folder.resolve().name,
    )
    with replacing(path := folder / REPORT) as file:
        file.write(page.encode())
    incidents.write()
    return path


@functools.cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("bot.night", "."),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable_lines(str(value)),
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {"date": _date, "duration": show_ms, "plural": plural, "thousands": "{:,}".format}
    environment.filters |= {"reading": _reading, "news": _news, "main_values": main_values}
    return environment.get_template("report.html.jinja", globals={"Ending": Ending, "draw_stage": draw_stage})


def _reading(value: float | str | None) -> str:
    return "unknown" if value is None else f"“{value}”" if isinstance(value, str) else f"{value:.10g}"


def _news(frames: list[Frame], index: int) -> Values:
    """Give a frame's values that differ from the last frame's. The first has those that are going to change."""
    values, others = frames[index].values or {}, frames[index - 1 : index] if index else frames[1:]
    return {
        name: value for name, value in values.items() if any((each.values or {}).get(name) != value for each in others)
    }


def _date(seconds: float) -> str:
    return datetime.fromtimestamp(max(seconds, 86_400)).strftime("%Y-%m-%d %H:%M:%S")  # Windows fails near 1970


def ending_of(summary: Summary) -> Ending | None:
    """Tell a run's ending from what every journal has. A run that was cut off has none."""
    if not summary.end:
        return None
    if summary.end.status:
        return Ending.STOPPED if summary.end.status == 130 else Ending.FAILED
    is_time_up = not summary.end.is_complete and summary.played_ms >= (summary.start.max_ms or math.inf) - 100
    return Ending.TIME_UP if is_time_up else Ending.DONE
