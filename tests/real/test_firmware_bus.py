"""The firmware as a console sees it, in simulated time. The simulator checks the wires in every transaction."""

import csv
import json
import random
import shutil

import pytest

from bot.pads.serial.frames import Kind, read_status
from tests.rigs.adapter import (
    FIRMWARE,
    NEUTRAL,
    POLL,
    Simulator,
    SimulatorError,
    build,
    entries,
    pressing,
    shared_file,
)

ANALOG, PRESSURE = "44000100", "4F00FFFF03"
TILTED = pressing("l3", "r3", "start")[:2] + bytes.fromhex("11223344")


@pytest.fixture
def chip():
    with Simulator() as simulator:
        yield simulator


def mode(chip):
    return chip.transact(POLL)[0][2:4]


@pytest.mark.parametrize("khz", [250, 500])
def test_every_reply_in_the_vectors(khz):
    sequences = json.loads(shared_file("facts/ps2-pad-bus-vectors.json").read_text())["sequences"]
    assert sequences
    for sequence in sequences:
        with Simulator() as chip:
            chip.show(bytes.fromhex(sequence["input"])[:6])
            chip.ask(Kind.PRESSURE, bytes.fromhex(sequence["input"])[6:])
            for command, reply in sequence["steps"]:
                expected = reply, len(reply) // 2 - 1
                assert chip.transact(command, khz) == expected, f"{sequence['name']}: {command}"


def test_every_reply_and_ack_of_a_real_pad(chip):
    with shared_file("samples/ds2-real-bus-capture.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 3305
    sticks, told_at = None, 0
    for row in rows:
        at, reply = float(row["time_ms"]), row["pad_hex"]
        chip.run(max(0, at - chip.figures["ms"]))
        # That pad's sticks rested off centre, and trembled by one step.
        if reply[2:4] in ("73", "79") and reply[10:18] and (reply[10:18] != sticks or at - told_at > 150):
            sticks, told_at = reply[10:18], at
            chip.show(NEUTRAL[:2] + bytes.fromhex(sticks))
        assert chip.transact(row["console_hex"], row["clock_khz"]) == (reply, int(row["acks"])), row


def test_the_polls_that_a_real_console_throws_away_are_not_counted(chip):
    with shared_file("samples/ds2-real-bus-capture.csv").open() as file:
        commands = [row["console_hex"] for row in csv.DictReader(file)]
    chip.ask(Kind.HELLO)
    for command in commands:
        chip.transact(command)
    # Six reads are short, and two in digital mode end a query.
    assert chip.ask(Kind.STATUS).polls == sum(command.startswith("0142") for command in commands) - 6 - 2


def test_each_mode_has_its_length_and_no_ack_at_the_end(chip):
    chip.show(TILTED)
    too_long = POLL + "0000"
    assert chip.transact(too_long) == ("FF415AF7FF", 4)  # L3 and R3 are not there in digital mode
    chip.configure(ANALOG)
    assert chip.transact(too_long, 500) == ("FF735AF1FF11223344", 8)
    chip.configure(PRESSURE)
    assert chip.transact(too_long, 500) == ("FF795AF1FF11223344" + "00" * 12, 20)


def test_each_button_has_its_pressure(chip):
    chip.configure(ANALOG, PRESSURE)
    order = ["right", "left", "up", "down", "triangle", "circle", "cross", "square", "l1", "r1", "l2", "r2"]
    for button in [*order, "select", "start", "l3", "r3"]:
        chip.show(pressing(button))
        assert chip.transact(POLL, 500)[0][18:] == "".join("FF" if other == button else "00" for other in order)


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ([ANALOG, PRESSURE, "4F003F"], "73"),
        ([ANALOG, PRESSURE, ANALOG], "73"),
        ([ANALOG, PRESSURE, "440000"], "41"),
        ([ANALOG, "4F003F10"], "79"),
        ([ANALOG, "4F0003"], "41"),
        ([ANALOG, "440002"], "73"),
    ],
)
def test_commands_choose_the_mode(chip, commands, expected):
    chip.configure(*commands)
    assert mode(chip) == expected


def test_config_commands_do_nothing_outside_config_mode(chip):
    chip.transact("0144000103")
    assert mode(chip) == "41"


def test_tables_that_a_pad_lacks_read_as_zeros(chip):
    for command in ("460002", "470001", "480002", "4C0002", "4A", "4B", "4E"):
        assert chip.configure(command) == "00" * 6


def test_the_motor_map_is_kept(chip):
    assert chip.configure("4D000001FFFFFFFF") == "FF" * 6
    assert chip.configure("4D00FFFFFFFFFFFF") == "0001FFFFFFFF"


def test_the_analog_button_works_until_the_game_locks_it(chip):
    chip.ask(Kind.HELLO)
    assert (chip.ask(Kind.ANALOG).mode, mode(chip)) == (0x73, "73")
    chip.configure(PRESSURE)
    assert (chip.ask(Kind.ANALOG).mode, mode(chip)) == (0x41, "41")
    chip.configure("44000103")
    assert (chip.ask(Kind.ANALOG).refused, mode(chip)) == (1, "73")
    chip.configure(ANALOG)
    assert (chip.ask(Kind.ANALOG).refused, mode(chip)) == (0, "41")


@pytest.mark.parametrize("address", ["81", "21", "61", "00", "FF"])
def test_other_addresses_get_silence(chip, address):
    chip.show(pressing("cross"))
    assert chip.transact(address + "014200" * 46) == ("FF" * 139, 0)  # as long as a memory card's sector
    assert chip.poll() == pressing("cross")
    assert chip.ask(Kind.STATUS).polls == 1


@pytest.mark.parametrize("khz", [250, 500])
def test_a_transaction_may_be_cut_short_anywhere(chip, khz):
    chip.configure(ANALOG, PRESSURE)
    chip.show(TILTED)
    whole = "FF795AF1FF11223344" + "00" * 12
    for digits in range(2, len(POLL), 2):
        assert chip.transact(POLL[:digits], khz)[0] == whole[:digits]
        assert chip.transact(POLL, khz) == (whole, 20)


def test_a_console_that_is_off_does_not_stall_the_adapter(chip):
    chip.tell("console off")
    chip.run(1000)
    chip.show(pressing("cross"))
    figures = chip.figures
    assert (figures["resets"], figures["asleep"]) == (0, True)
    chip.tell("console ntsc")
    chip.run(20)
    assert chip.ask(Kind.STATUS).polls == 1


def poll_while_the_host_talks(chip, rounds):
    """Transactions begin at every point of a request's arrival, its handling and its answer."""
    chance = random.Random(1)
    chip.configure(ANALOG, PRESSURE)
    chip.ask(Kind.HELLO)
    for _ in range(rounds):
        states = [chance.randbytes(6) for _ in range(9)]
        chip.post(Kind.STATE, states[0])
        chip.post(Kind.QUEUE, entries(*((state, 1) for state in states[1:])))
        chip.post(Kind.START)
        chip.run(chance.uniform(0.6, 4))
        seen = []
        while not seen or seen[-1] != states[-1]:
            assert len(seen) < 100
            assert chip.transact("810142")[1] == 0
            reply, acks = chip.transact(POLL, chance.choice([250, 500]))
            assert acks == 20
            seen.append(bytes.fromhex(reply)[3:9])
            chip.run(chance.uniform(0.3, 1))
        assert seen[-8:] == states[1:]
        assert [read_status(answer).refused for answer in chip.answers()] == [0, 0, 0]


@pytest.mark.parametrize("flags", ["", "-flto"], ids=["plain", "optimised as a sketch is"])
def test_the_bus_and_the_link_do_not_disturb_each_other(flags):
    with Simulator(build(flags=flags)[1]) as chip:
        poll_while_the_host_talks(chip, rounds=150)
        figures = chip.figures
    assert figures["most_waiting"] >= 1
    assert figures["spare_ram"] > 200


def test_the_slowest_replies_keep_their_timing_while_bytes_arrive(chip):
    chance = random.Random(1)
    chip.transact("0143000100")
    for _ in range(300):
        chip.send(b"\1" * 30)
        chip.run(chance.uniform(0, 0.05))
        command = f"01{chance.randrange(0x44, 0x50):02X}000{chance.randrange(3)}0000000000"
        assert chip.transact(command, chance.choice([250, 500]))[1] == 8
        chip.run(0.6)


LOAD = "        SPDR = ~pad_reply(heard, count);\n"
MISTAKES = {
    "mode 0": ("bus.c", " | _BV(CPOL) | _BV(CPHA)", "", "not a slave in mode 3"),
    "highest bit first": ("bus.c", " | _BV(DORD)", "", "lowest bit first"),
    "no reply byte": ("bus.c", LOAD, "", "no reply byte loaded"),
    "late reply byte": ("bus.c", "        acknowledge();\n", "        acknowledge();\n" + LOAD, "loaded after its ACK"),
    "early ACK": ("bus.c", "ACK_DELAY_US 5", "ACK_DELAY_US 1", r"ACK started [0-5]\."),
    "late ACK": ("bus.c", "ACK_DELAY_US 5", "ACK_DELAY_US 12", r"ACK started 1\d\."),
    "short ACK": ("bus.c", "ACK_WIDTH_US 3", "ACK_WIDTH_US 1", "ACK lasted 1"),
    "ACK kept": ("bus.c", "    PORTB &= ~ACK;\n", "", "ACK was not released"),
    "ACK after ATT": ("bus.c", "    if (att_has_changed())\n        return;\n", "", "while ATT was high"),
    "DAT kept": ("bus.c", "    DDRB &= ~DAT;\n", "", "DAT was not released"),
    "answers a card": ("bus.c", "heard[0] != PAD_ADDRESS", "!heard[0]", "DAT was driven while the pad was not"),
    "acknowledges a card": ("bus.c", "return 0;", "return acknowledge(), 0;", "another device's address"),
    "pull-up": ("bus.c", "PORTB = 0;", "PORTB = ATT;", "driven or pulled up"),
    "deaf in a poll": ("bus.c", "            break;\n        uart_collect();", "            break;", "more than two"),
    "wrong baud rate": ("uart.c", "BAUD 500000", "BAUD 250000", "at 250000 baud"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_the_simulator_catches_faulty_firmware(tmp_path, mistake):
    name, right, wrong, complaint = MISTAKES[mistake]
    folder = shutil.copytree(FIRMWARE, tmp_path / "faulty")
    source = (folder / name).read_text()
    assert source.count(right) == 1
    (folder / name).write_text(source.replace(right, wrong))
    with pytest.raises(SimulatorError, match=complaint), Simulator(build(folder)[1]) as chip:
        chip.transact("810142")
        chip.transact(POLL[:8], 500)
        poll_while_the_host_talks(chip, rounds=20)
