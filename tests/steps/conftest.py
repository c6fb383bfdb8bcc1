import pytest

from tests.helpers import RecordingPad, Timed, plan_json, play, timeline, waypad, write


class Bench:
    """It plans, checks or plays a sequence at 50 frames a second."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, text):
        return write(self.folder, text if "stage:" in text else "stage: {rate: pal, unit: 100ms}\n" + text)

    def plan(self, text, *options):
        return plan_json(self.write(text), *options)

    def frames(self, text, *options):
        return timeline(self.plan(text, *options), "frames")

    def said(self, text, *options):
        return [event["answer"] for event in self.plan(text, *options)["events"] if event["hook"] in ("say", "finish")]

    def waypad(self, command, text, *options):
        return waypad(command, self.write(text), *options)

    def play(self, text, excerpt=None, **values):
        """Give the stretches of buttons in frames. A value may be a function of the frame."""
        self.pad = pad = RecordingPad()
        by_ms = {n: (lambda ms, v=v: v(round(ms / 20))) if callable(v) else v for n, v in values.items()}
        try:
            self.report = play(self.write(text), pad, excerpt, sensors=[Timed(pad.clock, **by_ms)])
        finally:
            ends = [*pad.instants[1:], pad.clock.elapsed]
            lengths = [round((end - start) / 20) for start, end in zip(pad.instants, ends, strict=True)]
            self.seen = [pair for pair in zip(pad.buttons, lengths, strict=True) if pair[1]]
        return self.seen


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)
