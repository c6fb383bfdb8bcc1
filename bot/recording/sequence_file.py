"""Writing a recording as a sequence. Until then a draft grows beside it, which outlives a crash or a power cut."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import re
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from bot.api import checked
from bot.errors import UsageError, WaypadError
from bot.files import check_writable, free_name, refuse_existing, replacing
from bot.formatting import plural, show_ms
from bot.gamepad import NEUTRAL
from bot.movies.transcribe import Ticks, Transcriber, changes, spell_steps
from bot.recording.tape import Tape
from bot.sequence.faults import SequenceError, Source
from bot.sequence.lone_stage import read_stage_file, stage_of_rate
from bot.sequence.source import read_source
from bot.sequence.stage import Stage

if TYPE_CHECKING:
    from bot.recording.filming import Filming

_DRAFT_EVERY_S = 1.0
_TICK_MS = 10


class SequenceFile:
    """Making a `SequenceFile` checks, before anything is played, all that could keep it from being written."""

    def __init__(self, out: Path, base: Path | None, rate: str | None, *, force: bool) -> None:
        if out.suffix.lower() not in (".yaml", ".yml"):
            raise UsageError(f"{out} is no name for a sequence. End it in .yaml.")
        check_writable(out)
        refuse_existing(out, force=force)
        self.path, self._force, self._rate = out, force, rate
        self.stage = stage_of_rate(rate) if rate else Stage()
        self._head = ["version: 1", *[f"stage: {{rate: {rate}}}"] * bool(rate and not base)]
        if base:
            asked, self.stage = self.stage.rate, read_stage_file(read_source(base))
            if out.exists() and out.samefile(base):
                raise UsageError(f"{out} is the --stage file, which the sequence needs. Choose another name.")
            if asked and asked != self.stage.rate:
                raise UsageError(f"a sequence takes its rate from its stage. Write `rate: {rate}` in {base} instead.")
            self._head.append(f"stage: {_path_from(out, base)}")
            try:  # a stage file may have times in beats, which a recording has no tempo for
                checked(Source(out, "\n".join([*self._head, "steps: []"])))
            except SequenceError as error:
                raise UsageError(f"{base} would not work as the stage of {out}:\n{error}") from None
        self._ticks = Ticks(float(1000 / self.stage.rate), True) if self.stage.rate else Ticks(_TICK_MS, False)
        self.draft = free_name(out.with_stem(f"{out.stem}.unfinished"))
        self.namesake = out
        """New stage files are named after this."""
        self.notes: list[str] = []

    @contextlib.contextmanager
    def drafting(self, tape: Tape) -> Iterator[None]:
        """During the block, a thread adds each second's presses to the draft, which is a plain sequence."""
        is_over = threading.Event()
        thread = threading.Thread(target=self._draft, args=(tape, is_over), name="waypad draft", daemon=True)
        thread.start()
        try:
            yield
        finally:
            is_over.set()
            thread.join()

    def _draft(self, tape: Tape, is_over: threading.Event) -> None:
        lines = [
            "# This is the draft of a recording, with the presses as they came.",
            *self._head,
            "steps:",
        ]
        written, is_last = 0, False
        try:
            while not is_last:
                is_last = is_over.wait(_DRAFT_EVERY_S)
                if (count := len(tape.changes)) == written:
                    continue
                for index in range(written, count):
                    at_ms, state = tape.changes[index]
                    since_ms, before = tape.changes[index - 1] if index else (at_ms, NEUTRAL)
                    wait = [f"wait: {max(at_ms - since_ms, 1):.1f}ms"] * bool(index)
                    lines += (f"  - {step}" for step in [*wait, *changes(before, state)])
                with self.draft.open("a" if written else "x", encoding="utf-8") as file:
                    file.write("".join(f"{line}\n" for line in lines))
                    file.flush()
                    os.fsync(file.fileno())
                written, lines = count, []
        except OSError as error:
            self.notes.append(f"Warning: the draft {self.draft} could not be kept: {error.strerror}.")

    def compose(self, tape: Tape, tolerance: float | None) -> tuple[str, str]:
        """Give the text, and what it holds in a few words."""
        summary, head = show_ms(tape.changes[-1][0] - tape.changes[0][0]), [*self._head]
        if any(point for _, point in tape.positions):
            from bot.recording.route import Route

            route = Route(tape, self.stage, self._ticks, tolerance)
            steps, summary = route.steps, f"{summary}, {plural(route.waypoints, 'waypoint')}"
            summary += f", {plural(route.warps, 'warp')}" * bool(route.warps)
            head.insert(0, f"# Its legs lie within {route.tolerance:.3g} cells of the walk. Play it with the sensor.")
            head += [f"start: {route.start}"] * bool(route.start)
            self._note_blindness(route.blind_ms)
        else:
            runs = [(state, len(list(same))) for state, same in itertools.groupby(tape.by_tick(self._ticks.ms))]
            steps = Transcriber(self._ticks).whole(runs)
            self.notes += ["Warning: x and y were never known, so walking stays as presses."] * bool(tape.positions)
        return "\n".join(["# Recorded by `waypad record`.", *head, *spell_steps(steps), ""]), summary

    def compose_with_maps(
        self, tape: Tape, filming: Filming, tolerance: float | None, say: Callable[[str], None]
    ) -> tuple[str, str]:
        """Write a stage file for each scene that was walked in, and give what `compose` does."""
        from bot.mapping.outcome import refuse_an_empty, remarks_on
        from bot.recording.gait import stretches_of
        from bot.recording.journey import Journey
        from bot.recording.places import places_of

        stretches, rate = stretches_of(tape), self._rate or "60"
        ticks = self._ticks if self._rate else Ticks(1000 / 60, True)
        try:
            refuse_an_empty(filming.survey)
            places = places_of(filming.survey, filming.film, stretches, say)
            if not (journey := Journey(places, tape, stretches, rate, ticks, tolerance)).visits:
                raise WaypadError("no character was seen to go where you steered. Walk farther, on open ground.")
            head, steps, files = journey.write(self.namesake)
        except WaypadError as error:
            self.notes.append(f"Warning: walking stays as presses, since {error}")
            return self.compose(tape, None)
        for file, place in zip(files, journey.places, strict=True):
            self.notes += [f"Warning: in {file.name}, {doubt}" for doubt in place.draft.doubts]
        self.notes += [f"Warning: {remark}" for remark in remarks_on(filming.survey)]
        self._note_blindness(journey.blind_ms)
        summary = f"{show_ms(tape.changes[-1][0] - tape.changes[0][0])}, {plural(journey.waypoints, 'waypoint')}"
        lines = [
            "# Recorded by `waypad record`. Play it with the sensor.",
            "version: 1",
            *head,
            *spell_steps(steps),
            "",
        ]
        return "\n".join(lines), f"{summary}, on {', '.join(file.name for file in files)}"

    def _note_blindness(self, ms: float) -> None:
        if ms:
            self.notes.append(
                f"Warning: you steered for {show_ms(ms)} while the position was unknown. "
                "That stays as presses, which cannot correct themselves."
            )

    def write(self, text: str) -> None:
        """If another program has made a file of that name meanwhile, the recording takes the next free one."""
        self.path = self.path if self._force else free_name(self.path)
        with replacing(self.path) as file:
            file.write(text.encode())
        with contextlib.suppress(OSError):
            self.draft.unlink()


def _path_from(out: Path, base: Path) -> str:
    """Give the stage file's path as the sequence must write it."""
    try:
        path = Path(os.path.relpath(base.resolve(), out.parent.resolve())).as_posix()
        path.encode()
    except UnicodeEncodeError:
        raise UsageError("the --stage file's path cannot be written as text. Rename it.") from None
    except ValueError:  # on Windows, another drive
        raise UsageError(f"{base} is on another drive than {out}. Keep the two together.") from None
    return path if re.fullmatch(r"[\w./-]+\.\w+", path) else json.dumps(path, ensure_ascii=False)
