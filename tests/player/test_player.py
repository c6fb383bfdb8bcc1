"""The player on a fake clock: deadlines, stalls, pauses, and letting go whatever happens."""

import random
import sys

import pytest

import bot
from bot.planner.excerpt import Excerpt
from bot.player.controls import Controls
from tests.helpers import NEUTRAL, SEQUENCES, FakeClock, RecordingPad, fake_time, play, read_log, write

FIRST_STEPS = SEQUENCES / "first-steps.yaml"
THREE_WALKS = "stage: {unit: 100ms}\nsteps:\n- [5, 0]\n- [5, 5]\n- [0, 5]"


def near(expected, ms=0.2):
    return pytest.approx(expected, abs=ms)


def taps(folder, count, down="50ms", gap="50ms"):
    return write(folder, f"steps:\n- {{tap: cross, for: {down}, gap: {gap}, times: {count}}}")


class FailingPad(RecordingPad):
    """Raises in the sends whose numbers are given, counted from 0."""

    def __init__(self, error, *failing):
        super().__init__()
        self._error, self._failing = error, failing

    def send(self, state):
        super().send(state)
        if len(self.states) - 1 in self._failing:
            raise self._error


class TestTiming:
    def test_the_last_hold_is_played_in_full_then_neutral_then_close(self):
        pad = RecordingPad()
        report = play(FIRST_STEPS, pad)
        assert pad.calls == ["open", "send", "send", "send", "close"]
        assert (pad.buttons, pad.times) == (["down+right", "down", ""], near([0, 565.685, 965.685]))
        assert (report.steps, report.changes, report.timing, report.error) == (1, 3, "host", None)

    def test_a_last_wait_is_played_in_full_too(self, tmp_path):
        pad = RecordingPad()
        play(write(tmp_path, "steps: [tap: x, wait: 2s]"), pad)
        assert pad.clock.elapsed == near(2100, 1)

    def test_what_is_left_down_is_released_at_the_end(self, tmp_path):
        pad = RecordingPad()
        play(write(tmp_path, "steps: [press: r2, stick: {left: [1, 0]}, wait: 1s, wait: 1s]"), pad)
        assert pad.states == [bot.PadState(frozenset({bot.Button.R2}), left=(1, 0)), NEUTRAL]
        assert pad.lengths == near([2000])

    def test_an_empty_sequence_presses_nothing(self, tmp_path):
        pad = RecordingPad()
        assert play(write(tmp_path, "steps: []"), pad).steps == 0
        assert set(pad.states) <= {NEUTRAL}

    def test_the_clock_starts_when_the_pad_is_ready_and_the_countdown_is_over(self):
        pad = RecordingPad()
        pad.open = lambda: pad.clock.advance(1000)
        report = play(FIRST_STEPS, pad, countdown_ms=3000)
        assert pad.instants[0] == near(4000, 25)
        assert pad.times == near([0, 565.685, 965.685])
        assert report.worst_late_ms < 0.2

    def test_60000_ntsc_frames_take_1001_seconds(self, tmp_path):
        pad = RecordingPad(FakeClock(oversleep=0.3))
        text = "stage: {rate: ntsc}\nsteps: [{tap: x, for: 29f, gap: 31f, times: 1000}, tap: o]"
        play(write(tmp_path, text), pad)
        assert pad.times[pad.buttons.index("circle")] == near(1_001_000)

    @pytest.mark.parametrize("oversleep", [0.1, 1, 5, 15.6, 30])
    def test_the_error_does_not_grow_on_a_clock_that_always_oversleeps(self, tmp_path, oversleep):
        pad = RecordingPad(FakeClock(oversleep=oversleep, tick_ms=0.05))
        play(taps(tmp_path, 300), pad)
        late = [time - 50 * index for index, time in enumerate(pad.times)]
        assert len(late) == 600
        assert min(late) > -0.3
        assert max(late[-100:]) <= max(late[:100]) + 0.3 <= 2 * oversleep + 1
        if oversleep < 20:
            assert max(late[-100:]) < 0.3

    def test_a_slow_pad_does_not_make_the_run_drift(self, tmp_path):
        pad = RecordingPad()
        pad.send = lambda state: (RecordingPad.send(pad, state), pad.clock.advance(5))
        play(taps(tmp_path, 100), pad)
        assert pad.times[-1] == near(9950)

    def test_it_sleeps_rather_than_spins(self, tmp_path):
        pad = RecordingPad(FakeClock(oversleep=0.1))
        play(taps(tmp_path, 100), pad)
        assert pad.clock.slept / pad.clock.elapsed > 0.95

    def test_an_endless_sequence_plays_in_constant_memory(self, tmp_path):
        controls, blocks = Controls(), []

        class Forgetful:
            clock = FakeClock(tick_ms=0.2)
            sends = 0

            def send(self, state):
                self.sends += 1
                if self.sends % 250 == 0:
                    blocks.append(sys.getallocatedblocks())
                if self.sends == 30_000:
                    controls.stop = "the test"

        text = "stage: {unit: 100ms}\nsteps: [{repeat: forever, steps: [[1, 0], {tap: x, gap: 500ms}, [0, 0]]}]"
        with pytest.raises(bot.RunError, match="the test"):
            play(write(tmp_path, text), Forgetful(), controls=controls)
        assert max(blocks[-20:]) - max(blocks[:20]) < 10_000  # one object kept for each change would make 25,000


class TestStalls:
    @pytest.mark.parametrize("seed", range(8))
    @pytest.mark.parametrize("length", [16, 50])
    def test_no_press_or_gap_is_skipped_or_squeezed(self, tmp_path, seed, length):
        rng = random.Random(seed)
        stalls = {rng.uniform(0, 80 * length): rng.choice([3, 12, 49, 130, 2000]) for _ in range(6)}
        pad = RecordingPad(FakeClock(stalls=stalls, oversleep=lambda: rng.uniform(0, 1), tick_ms=0.02))
        play(taps(tmp_path, 40, f"{length}ms", f"{length}ms"), pad)
        assert pad.buttons == ["cross", ""] * 40
        assert min(pad.lengths) >= length * 0.75 - 0.2

    @pytest.mark.parametrize("stalled", range(4))
    def test_nor_when_the_stall_is_inside_the_pads_send(self, tmp_path, stalled):
        pad = RecordingPad()

        def send(state):
            pad.clock.advance(300 if len(pad.states) == stalled else 0)
            RecordingPad.send(pad, state)

        pad.send = send
        play(taps(tmp_path, 5), pad)
        assert pad.buttons == ["cross", ""] * 5
        assert min(pad.lengths) >= 37

    def test_the_run_gets_back_on_time(self, tmp_path):
        pad = RecordingPad(FakeClock(stalls={120: 200}))
        play(taps(tmp_path, 40), pad)
        assert pad.times[3] > 300
        assert pad.times[-1] == near(3950)

    def test_the_wait_for_an_at_takes_up_the_loss(self, tmp_path):
        pad = RecordingPad(FakeClock(stalls={20: 500}))
        play(write(tmp_path, "steps: [tap: x, {at: 1s, tap: o}]"), pad)
        assert pad.times[pad.buttons.index("circle")] == near(1000)

    def test_later_walks_keep_their_length(self, tmp_path):
        pad = RecordingPad(FakeClock(stalls={400: 300}))
        play(write(tmp_path, THREE_WALKS), pad)
        assert pad.lengths[1:] == near([500, 500], 4.2)

    def test_the_report_names_the_step_and_how_late_it_was(self, tmp_path):
        pad = RecordingPad(FakeClock(stalls={400: 300}))
        report = play(write(tmp_path, THREE_WALKS), pad)
        [stall] = report.stalls
        assert (stall.line, stall.late_ms) == (4, near(pad.times[1] - 500))
        assert report.worst_late_ms == stall.late_ms
        assert f"line 4 was {stall.late_ms:.1f} ms late" in str(report)

    def test_max_late_fails_before_the_late_press(self, tmp_path):
        pad = RecordingPad(FakeClock(stalls={400: 300}))
        with pytest.raises(bot.RunError, match=r"line 4 was 2\d\d\.\d ms late") as raised:
            play(write(tmp_path, THREE_WALKS), pad, max_late_ms=100)
        report = raised.value.report
        assert pad.buttons == ["right", ""]
        assert (report.steps, report.resume_from, report.interrupted) == (1, "4", False)

    def test_a_stall_within_max_late_passes(self, tmp_path):
        assert play(write(tmp_path, THREE_WALKS), RecordingPad(FakeClock(stalls={400: 150})), max_late_ms=100).stalls


class TestEndingEarly:
    @pytest.mark.parametrize("kind", [OSError, bot.PadError, ZeroDivisionError, SystemExit])
    def test_a_pad_that_fails_is_released_and_closed(self, tmp_path, kind):
        pad = FailingPad(kind("unplugged"), 1)
        with pytest.raises(bot.RunError, match="unplugged") as raised:
            play(write(tmp_path, THREE_WALKS), pad)
        assert (pad.states[-1], pad.calls[-1]) == (NEUTRAL, "close")
        assert "put the character at (5, 0) and run again with --from 4" in str(raised.value)

    @pytest.mark.parametrize("error", [MemoryError, SystemExit])
    def test_any_other_exception_releases_first(self, error):
        def fail():
            raise error

        pad = RecordingPad()
        pad.clock.at(100, fail)
        with pytest.raises(error):
            play(FIRST_STEPS, pad)
        assert (pad.buttons, pad.calls[-1]) == (["down+right", ""], "close")

    def test_a_release_that_fails_is_tried_again_and_then_owned_up_to(self):
        pad = FailingPad(OSError("gone"), 1, 2, 3)
        with pytest.raises(bot.RunError, match="may still be down"):
            play(FIRST_STEPS, pad)
        assert (pad.states[2:], pad.calls[-1]) == ([NEUTRAL, NEUTRAL], "close")

    def test_a_crash_in_close_is_only_a_note(self):
        pad = RecordingPad()
        pad.close = lambda: 1 / 0
        assert "did not close cleanly" in str(play(FIRST_STEPS, pad))

    def test_a_pad_that_does_not_open_gets_no_state(self):
        pad = RecordingPad()
        pad.open = lambda: 1 / 0
        with pytest.raises(bot.PadOpenError, match="ZeroDivisionError"):
            play(FIRST_STEPS, pad)
        assert pad.states == []

    def test_a_fault_late_in_the_file_is_found_before_the_pad_opens(self, tmp_path):
        pad = RecordingPad()
        with pytest.raises(bot.SequenceError, match="cannot be met"):
            play(write(tmp_path, "steps: [tap: x, wait: 2h, at: 1s]"), pad)
        assert pad.calls == []

    def test_the_suggested_from_carries_on_in_the_middle_of_a_loop(self, tmp_path):
        text = "stage: {unit: 100ms}\nsteps:\n- repeat: 4\n  steps:\n  - {move: [1, 0], label: out}\n  - tap: x"
        path, whole, rest = write(tmp_path, text), RecordingPad(), RecordingPad()
        with pytest.raises(bot.RunError, match=r"\(2, 0\)") as raised:
            play(path, FailingPad(OSError(), 6))
        assert raised.value.report.resume_from == "out@3"
        play(path, whole)
        play(path, rest, Excerpt("out@3"))
        assert rest.states == whole.states[6:]

    def test_a_stop_is_prompt_and_the_log_tells_when_the_release_came(self, tmp_path):
        pad, controls, log = RecordingPad(), Controls(), tmp_path / "run.jsonl"
        pad.clock.at(5000, lambda: setattr(controls, "stop", "a friend"))
        with pytest.raises(bot.RunError, match="interrupted by a friend") as raised:
            play(write(tmp_path, "steps: [{hold: x, for: 1min}]"), pad, controls=controls, log=log)
        assert raised.value.report.interrupted
        assert pad.times == near([0, 5000], 30)
        assert [entry["sent_ms"] for entry in read_log(log)] == near(pad.times)
        assert raised.value.report.played_ms == near(pad.times[1])


class TestPausing:
    def paused(self, path, began, ended, **options):
        pad, controls = RecordingPad(), Controls()
        pad.clock.at(began, controls.toggle_pause)
        pad.clock.at(ended, controls.toggle_pause)
        return pad, play(path, pad, controls=controls, **options)

    def test_a_walk_lets_go_and_then_walks_the_rest(self, tmp_path):
        pad, report = self.paused(write(tmp_path, THREE_WALKS), 200, 5000, max_late_ms=1)
        assert pad.buttons == ["right", "", "right", "up", "left", ""]
        assert [pad.lengths[0] + pad.lengths[2], *pad.lengths[3:]] == near([500, 500, 500])
        assert pad.instants[2] >= 5000
        assert not report.stalls

    def test_a_stop_during_a_pause_does_not_count_the_pause_as_played(self, tmp_path):
        pad, controls = RecordingPad(), Controls()
        pad.clock.at(200, controls.toggle_pause)
        pad.clock.at(5000, lambda: setattr(controls, "stop", "a friend"))
        with pytest.raises(bot.RunError) as raised:
            play(write(tmp_path, THREE_WALKS), pad, controls=controls)
        assert (pad.buttons, raised.value.report.played_ms) == (["right", ""], near(pad.lengths[0]))

    def test_a_tap_is_not_split_into_two(self, tmp_path):
        pad, _ = self.paused(taps(tmp_path, 2, "100ms"), 30, 5000)
        assert pad.buttons == ["cross", ""] * 2
        assert pad.lengths[0] == near(100)
        assert pad.instants[2] >= 5000


class TestPythonApi:
    def test_any_object_with_send_is_a_pad(self):
        states = []
        with fake_time():
            report = bot.play(bot.load(FIRST_STEPS), type("Pad", (), {"send": staticmethod(states.append)})())
        assert [state.buttons for state in states] == [{"down", "right"}, {"down"}, set()]
        assert all(type(state.buttons) is frozenset for state in states)
        assert isinstance(report, bot.Report)

    @pytest.mark.parametrize("pad", [object(), "nonesuch"])
    def test_other_things_are_not(self, pad):
        with pytest.raises(bot.UsageError, match="pad"):
            bot.play(bot.load(FIRST_STEPS), pad)

    def test_the_options_of_the_command(self, tmp_path):
        sequence, log = bot.load(write(tmp_path, THREE_WALKS)), tmp_path / "run.jsonl"
        with fake_time():
            bot.play(sequence, "sim", start=4, until=5, log=log)
            assert bot.play(sequence, RecordingPad(), max_ms=600).played_ms == 600
        assert [entry["buttons"] for entry in read_log(log)] == [["up"], []]
        with fake_time(FakeClock(stalls={400: 300})), pytest.raises(bot.RunError, match="late"):
            bot.play(sequence, RecordingPad(), max_late_ms=10)

    def test_keyboard_interrupt_reaches_the_caller_after_the_release(self):
        pad = FailingPad(KeyboardInterrupt(), 1)
        with fake_time(), pytest.raises(KeyboardInterrupt):
            bot.play(bot.load(FIRST_STEPS), pad)
        assert (pad.states[-1], pad.calls[-1]) == (NEUTRAL, "close")


def test_an_async_pad_is_refused_and_odd_notes_do_no_harm(tmp_path):
    class Async:
        async def send(self, state):
            pass

    path, pad = write(tmp_path, "steps: [tap: x]"), RecordingPad()
    with pytest.raises(bot.UsageError, match="async"):
        bot.play(bot.load(path), Async())
    pad.notes = lambda rate: "hello"
    assert play(path, pad).notes == ["hello"]
