"""The firmware against firmware_notes/link-protocol.md, with a scripted host in simulated time."""

import random

import pytest

from bot.pads.serial.frames import Kind, Phase, encode, read_status
from tests.rigs.adapter import NEUTRAL, Simulator, entries, pressing, read_polls

A, B, C = pressing("cross"), pressing("up", "l1"), pressing("start")
ORDERS = [
    (Kind.STATE, A),
    (Kind.QUEUE, entries((A, 1))),
    (Kind.START, b""),
    (Kind.PAUSE, b""),
    (Kind.END, A),
    (Kind.ANALOG, b""),
]


@pytest.fixture
def chip():
    with Simulator() as simulator:
        simulator.ask(Kind.HELLO)
        yield simulator


def polls(chip, count):
    return [chip.poll() for _ in range(count)]


def play(chip, *holds):
    assert not chip.ask(Kind.QUEUE, entries(*holds)).refused
    assert chip.ask(Kind.START).phase == Phase.RUNNING


def keep_in_touch(chip, ms):
    for _ in range(ms // 100):
        chip.run(96)
        status = chip.ask(Kind.STATUS)
    return status


def assert_deaf_until_greeted(chip, phase):
    for kind, body in ORDERS:
        status = chip.ask(kind, body)
        assert (status.refused, status.phase, status.free, chip.poll()) == (1, phase, 128, NEUTRAL), kind
    assert not chip.ask(Kind.STATUS).refused
    chip.show(B)
    assert chip.poll() == B


def test_the_greeting(chip):
    assert chip.exchange(encode(Kind.HELLO, 77)) == [(0x81, 77, b"WPAD\x01\x80")]


def test_a_greeting_clears_all_but_the_mode_even_with_an_old_number(chip):
    chip.ask(Kind.ANALOG)
    play(chip, (A, 5))
    chip.ask(Kind.END, B)
    polls(chip, 2)
    chip.exchange(encode(Kind.HELLO, chip.sequence))
    assert chip.ask(Kind.STATUS)._replace(silent_ms=0) == (0, Phase.DIRECT, 128, 0x73, *[0] * 9)
    assert chip.poll() == NEUTRAL
    assert not chip.ask(Kind.QUEUE, entries((A, 1))).refused


def test_a_fresh_adapter_waits_to_be_greeted():
    with Simulator() as chip:
        chip.run(500)
        assert_deaf_until_greeted(chip, Phase.FRESH)


def test_the_queue_advances_on_polls_and_ends_in_the_given_state(chip):
    chip.ask(Kind.STATE, C)
    assert chip.ask(Kind.QUEUE, entries((A, 2), (NEUTRAL, 1), (B, 3))).free == 125
    chip.ask(Kind.END, A)
    assert chip.ask(Kind.QUEUE, entries((C, 1))).refused
    assert chip.poll() == C
    chip.ask(Kind.START)
    assert polls(chip, 8) == [A, A, NEUTRAL, B, B, B, A, A]
    status = chip.ask(Kind.QUEUE, entries((C, 1)))
    assert status[:6] == (0, Phase.DIRECT, 127, 0x41, 9, 6)


def test_a_hold_may_be_longer_than_a_byte_counts(chip):
    play(chip, (A, 300), (B, 1))
    assert polls(chip, 301) == [A] * 300 + [B]


def test_with_an_empty_queue_start_is_refused_and_end_acts_at_once(chip):
    assert chip.ask(Kind.START).refused
    assert (chip.ask(Kind.END, A).phase, chip.poll()) == (Phase.DIRECT, A)


def test_only_what_reaches_the_game_uses_up_a_hold(chip):
    play(chip, (A, 2), (B, 1))
    for command in ("01", "01420000", "8142000000", "0145000000", "0143000000"):
        chip.transact(command)
    assert chip.poll() == A
    assert chip.configure("4600", "430001", "4C00", "44000100", "42") == A.hex().upper()
    assert chip.transact("0142000000")[0] == "FF735AFFBF"
    status = chip.ask(Kind.STATUS)
    assert (status.served, status.set_up_at) == (1, 1)
    assert polls(chip, 2) == [A, B]


@pytest.mark.parametrize(
    ("before", "poll"),
    [
        ([], "0143000000"),
        (["0143000100"], "014200000000000000"),
        (["0143000100", "0144000100", "0143000000"], "0142000000"),
    ],
    ids=["with 43", "in config mode", "short"],
)
def test_a_game_that_always_polls_oddly_is_still_served(chip, before, poll):
    for command in before:
        chip.transact(command)
    play(chip, (A, 30))
    for _ in range(16 + 5):
        chip.transact(poll)
    assert chip.ask(Kind.STATUS).served == 5


def test_a_full_queue_refuses_a_request_whole(chip):
    states = [bytes([0xFF, index]) + NEUTRAL[2:] for index in range(200)]
    for first in range(0, 126, 7):
        chip.ask(Kind.QUEUE, entries(*((state, 1) for state in states[first : first + 7])))
    assert chip.ask(Kind.QUEUE, entries((A, 1), (A, 1), (A, 1)))[:3] == (1, Phase.DIRECT, 2)
    play(chip, (states[126], 1), (states[127], 1))
    seen = polls(chip, 100)
    for first in range(128, 200, 8):
        chip.ask(Kind.QUEUE, entries(*((state, 1) for state in states[first : first + 8])))
    assert seen + polls(chip, 100) == states


def test_a_pause_keeps_its_place(chip):
    assert chip.ask(Kind.PAUSE)[:2] == (0, Phase.DIRECT)
    play(chip, (A, 3), (B, 1))
    assert chip.poll() == A
    assert (chip.ask(Kind.PAUSE).phase, polls(chip, 3)) == (Phase.PAUSED, [NEUTRAL] * 3)
    chip.ask(Kind.QUEUE, entries((C, 1)))
    assert chip.poll() == NEUTRAL
    chip.ask(Kind.START)
    assert polls(chip, 4) == [A, A, B, C]


def test_a_state_empties_the_queue_and_cancels_its_end(chip):
    play(chip, (A, 9))
    chip.ask(Kind.END, C)
    assert chip.ask(Kind.STATE, B)[:3] == (0, Phase.DIRECT, 128)
    assert chip.poll() == B
    play(chip, (A, 1))
    assert polls(chip, 2) == [A, NEUTRAL]


def test_an_entry_is_in_time_until_a_poll_finds_the_queue_dry(chip):
    play(chip, (A, 1))
    assert chip.poll() == A
    chip.ask(Kind.QUEUE, entries((B, 1)))
    assert polls(chip, 2) == [B, NEUTRAL]
    assert_deaf_until_greeted(chip, Phase.UNDERRUN)


@pytest.mark.parametrize("queued", [False, True])
@pytest.mark.parametrize("delay_ms", [0, 5, 10, 15])
def test_a_silent_host_loses_the_buttons_within_250_ms(chip, tmp_path, queued, delay_ms):
    chip.tell("console pal plain", f"log {tmp_path / 'log'}", f"run {delay_ms * 1000}")
    play(chip, (A, 1000)) if queued else chip.ask(Kind.STATE, A)
    last_word = chip.figures["ms"] - 4
    for _ in range(8):  # damaged requests are no sign of life
        chip.exchange(encode(Kind.STATUS, 9)[:-2] + b"\0")
        chip.run(35)
    released = [poll["ms"] - last_word for poll in read_polls(tmp_path / "log") if not poll["buttons"]]
    assert 200 <= next(ms for ms in released if ms > 5) <= 250
    assert_deaf_until_greeted(chip, Phase.ABANDONED)


@pytest.mark.parametrize(("hang", "resets"), [("hang", 0), ("hang masked", 1)])
def test_the_watchdog_lets_go_and_avoids_the_bootloader_if_it_can(chip, hang, resets):
    for round_ in (1, 2):
        play(chip, (A, 1000))
        assert chip.poll() == A
        chip.tell(hang)
        chip.run(150)
        assert (chip.poll(), chip.figures["resets"]) == (NEUTRAL, resets * round_)
        assert_deaf_until_greeted(chip, Phase.FRESH)


def test_a_repeat_gets_the_first_result_and_is_not_carried_out(chip):
    queue, start = encode(Kind.QUEUE, 50, entries((A, 1))), encode(Kind.START, 51)
    assert [read_status(answer)[:3] for answer in chip.exchange(queue * 3)] == [(0, Phase.DIRECT, 127)] * 3
    chip.exchange(start)
    chip.poll()
    [answer] = chip.exchange(start)  # a new one would be refused by now
    assert (read_status(answer).refused, read_status(answer).served) == (0, 1)
    assert [read_status(answer).refused for answer in chip.exchange(encode(Kind.START, 52) * 2)] == [1, 1]


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        *((kind, body + b"\1") for kind, body in [*ORDERS, (Kind.HELLO, b""), (Kind.STATUS, b"")]),
        (Kind.STATE, A[:5]),
        (Kind.QUEUE, b""),
        (Kind.QUEUE, entries((A, 1), (A, 0))),
        (0, b""),
        (Kind.PRESSURE, b""),
        (10, b""),
    ],
)
def test_a_malformed_request_is_refused(chip, kind, body):
    chip.ask(Kind.QUEUE, entries((B, 1)))
    assert chip.ask(kind, body)[:4] == (1, Phase.DIRECT, 127, 0x41)
    assert chip.poll() == NEUTRAL


def test_a_frame_that_is_too_long_is_dropped(chip):
    for length in (65, 72, 256 + 8):
        assert chip.exchange(encode(Kind.QUEUE, 9, bytes(length))) == []
    assert chip.ask(Kind.QUEUE, entries(*[(bytes(6), 256)] * 8)).free == 120


def test_no_damaged_lost_or_repeated_byte_is_obeyed(chip):
    good = encode(Kind.STATE, 200, A)
    for at in range(1, len(good) - 1):
        changed = [bytes([good[at] ^ 1 << bit]) for bit in range(8)]
        for instead in (*changed, b"", b"\0", good[at : at + 1] * 2):
            assert chip.exchange(good[:at] + instead + good[at + 1 :]) == []
        assert (chip.ask(Kind.STATUS).phase, chip.poll()) == (Phase.DIRECT, NEUTRAL)
    assert len(chip.exchange(good[:7] + good)) == 1
    assert chip.poll() == A


def test_a_flood_of_noise_does_no_harm(chip):
    chip.tell("console ntsc")
    assert chip.exchange(random.Random(1).randbytes(4000)) == []
    assert chip.ask(Kind.STATUS).phase == Phase.DIRECT


@pytest.mark.parametrize(("console", "period_us"), [("ntsc", 16683), ("pal", 20000)])
def test_the_rate_and_the_gaps_are_measured(chip, console, period_us):
    chip.tell(f"console {console} plain")
    assert keep_in_touch(chip, 1000)[8:] == (0, 0, 0, 0, 0)
    chip.tell("load 1000")
    assert 795 <= keep_in_touch(chip, 800).silent_ms <= 830
    status = keep_in_touch(chip, 500)
    assert status.period_us == pytest.approx(period_us, abs=8)
    assert (status.gaps, status.doubles) == (1, 0)
    assert 1000 <= status.longest_gap_ms <= 1040


def test_doubles_are_counted_apart(chip):
    polls(chip, 3)
    status = chip.ask(Kind.STATUS)
    assert (status.polls, status.doubles, status.period_us) == (3, 2, 0)


def test_long_times_stop_at_the_top(chip):
    chip.poll()
    chip.run(70_000)
    assert chip.ask(Kind.STATUS).silent_ms == 65535
    chip.poll()
    assert chip.ask(Kind.STATUS).longest_gap_ms == 65535


def test_states_that_no_poll_carried_are_counted(chip):
    assert [chip.ask(Kind.STATE, state).unseen for state in (A, A, B)] == [0, 0, 1]
    chip.poll()
    assert [chip.ask(Kind.STATE, state).unseen for state in (B, C, A)] == [1, 1, 2]
