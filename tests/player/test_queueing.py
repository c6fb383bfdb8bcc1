"""The player on pads that keep time themselves, with and without the optional methods."""

import signal
from unittest import mock

import pytest

import bot
from bot.player.controls import Controls
from bot.player.run import Status
from tests.helpers import RecordingPad, play, read_log, spell, write

THREE_HOLDS = "stage: {rate: pal}\nsteps:\n- {hold: x, for: 3s}\n- {hold: o, for: 3s}\n- {hold: l1, for: 3s}"


class CountingPad(RecordingPad):
    def queue(self, state, polls):
        self.calls.append((spell(state), polls))

    def drain(self):
        self.calls.append("drain")


def test_a_pad_with_a_queue_keeps_time_when_there_is_a_rate(tmp_path):
    pad = CountingPad()
    report = play(write(tmp_path, "stage: {rate: pal}\nsteps: [{tap: x, for: 1f, gap: 2f}]"), pad)
    assert pad.calls == ["open", ("cross", 1), ("", 2), "drain", "send", "close"]
    assert (report.timing, report.played_ms, pad.buttons) == ("pad", 60, [""])


def test_a_pad_that_outruns_the_clock_is_not_held_back(tmp_path):
    pad = CountingPad()
    report = play(write(tmp_path, "stage: {rate: pal}\nsteps: [{tap: x, for: 1s, times: 40000}]"), pad)
    assert (report.changes, len(pad.calls)) == (80_000, 80_004)
    assert pad.clock.elapsed < report.played_ms / 100


def test_the_host_keeps_time_when_there_is_none(tmp_path):
    pad = CountingPad()
    assert play(write(tmp_path, "steps: [tap: x]"), pad).timing == "host"
    assert pad.calls == ["open", "send", "send", "close"]


def test_max_late_is_said_to_do_nothing(tmp_path):
    assert "--max-late did nothing" in str(play(write(tmp_path, THREE_HOLDS), CountingPad(), max_late_ms=5))


class PlayingPad(CountingPad):
    """Plays its queue at 50 polls a second. It has only what a pad with a queue must have."""

    end = 0

    def queue(self, state, polls):
        self.end = max(self.end, self.clock.elapsed) + 20 * polls

    def drain(self):
        while self.clock.elapsed < self.end:
            self.clock.advance(20)


class BlockingPad(PlayingPad):
    """Has no room for a second hold."""

    def queue(self, state, polls):
        for _ in range(polls):
            self.clock.advance(20)


class TellingPad(PlayingPad):
    def polls_left(self):
        return max(0, int((self.end - self.clock.elapsed) / 20))


@pytest.mark.parametrize("kind", [PlayingPad, BlockingPad, TellingPad])
def test_ctrl_c_names_the_step_that_was_playing(tmp_path, kind):
    pad = kind()
    pad.clock.at(4000, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(bot.RunError) as raised:
        play(write(tmp_path, THREE_HOLDS), pad)
    report = raised.value.report
    assert (report.resume_from, report.played_ms, pad.buttons) == ("4", pytest.approx(4000, abs=50), [""])


@pytest.mark.parametrize("way", ["key", "check"])
def test_a_key_or_a_failed_check_stops_a_pad_that_does_not_tell_its_place_between_holds(tmp_path, way):
    pad, controls = BlockingPad(), Controls()
    change = (controls, "stop", "the Q key") if way == "key" else (pad, "check", lambda: 1 / 0)
    pad.clock.at(1000, lambda: setattr(*change))
    with pytest.raises(bot.RunError):
        play(write(tmp_path, THREE_HOLDS), pad, controls=controls)
    assert (pad.buttons, pad.instants) == ([""], [pytest.approx(3000, abs=50)])


@pytest.mark.parametrize("kind", [BlockingPad, TellingPad])
def test_a_pad_that_cannot_pause_is_not_said_to_be_paused(tmp_path, kind):
    pad, controls, watcher = kind(), Controls(), mock.Mock()
    pad.clock.at(1000, controls.toggle_pause)
    pad.clock.at(20_000, lambda: setattr(controls, "stop", "a pause that never ends"))
    play(write(tmp_path, THREE_HOLDS), pad, controls=controls, watcher=watcher)
    told = {call.args[0] for call in watcher.status.mock_calls}
    assert told & {Status.PAUSED, Status.CANNOT_PAUSE} == {Status.CANNOT_PAUSE}


@pytest.mark.parametrize("kind", [BlockingPad, TellingPad])
def test_a_pause_is_the_pads_to_make_and_is_left_out_of_the_log(tmp_path, kind):
    pad, controls, log = kind(), Controls(), tmp_path / "run.jsonl"

    def pause(paused):
        pad.calls.append(paused)
        pad.end += -pad.clock.elapsed if paused else pad.clock.elapsed

    pad.pause = pause
    pad.clock.at(1000, controls.toggle_pause)
    pad.clock.at(6000, controls.toggle_pause)
    play(write(tmp_path, THREE_HOLDS), pad, controls=controls, log=log)
    assert pad.calls == ["open", True, False, "send", "close"]
    assert [entry["sent_ms"] for entry in read_log(log)] == pytest.approx([0, 3000, 6000, 9000], abs=40)
