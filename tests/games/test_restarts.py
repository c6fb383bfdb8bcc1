"""Runs with --game, on a simulated game whose process is simulated too. tests/real has the real ones."""

import re
from unittest import mock

import pytest

import bot
from bot.night.format import read_summary
from tests.helpers import fake_time, waypad, write
from tests.night.nights import run
from tests.night.server import SECRET, serving
from tests.simulated_screens import ScreenGame

SCREENS = "screens:\n  title: {when: is_title, to: {field: [{tap: start}]}}\n  field: {when: is_field}\n"
LAPS = f"""{SCREENS}vars: {{laps: 0}}
steps:
  - reach: field
  - repeat: forever
    until: laps >= GOAL
    steps:
      - label: lap
        try: [{{tap: cross, for: 5s}}]
        retries: 1
        else: [{{reach: field}}]
      - add: laps
"""


class MortalGame(ScreenGame):
    """The pad, the sensor and the process in one. Each life lasts as long as `lives` says, and the last for ever."""

    has_owner = can_end = True
    status = None

    def __init__(self, *lives, hangs=False):
        super().__init__({("title", "start"): "field"}, "title")
        self._lives, self._hangs, self.ends_at = list(lives), hangs, -1
        self.down_at_starts, self.down_at_ends = [], []

    def _is_over(self):
        return self.clock.elapsed >= self.ends_at

    def read(self):
        if self.is_gone():
            raise bot.SensorError("the socket has closed.")
        return super().read()

    def held_up(self):
        return "Paused: the game lacks the focus." if self.is_stopped() else None

    def start(self):
        self.down_at_starts.append(bool(self.states and self.states[-1].buttons))
        self.screen, self.ends_at = "title", self.clock.elapsed + (self._lives.pop(0) if self._lives else 1e12)

    def end(self, wait):
        self.down_at_ends.append(bool(self.states[-1].buttons))
        self.ends_at = -1

    def is_gone(self):
        return self._is_over() and not self.is_stopped()

    def is_stopped(self):
        return self._hangs and self._is_over() and self.ends_at > 0

    def started(self):
        return [] if self.is_gone() else [self]

    def look_for_program(self):
        return False

    def check(self):
        pass

    def how_it_ended(self):
        return "the game has closed."


def play(game, folder, text, *options, entry="", devices=("--game", "g")):
    write(folder, f"g:\n  pad: game\n  sensor: game\n  launch: [program, --key={SECRET}]\n{entry}", "games.yaml")
    with mock.patch("bot.runner.launcher.GameProcess", lambda _: game):
        return run(game, write(folder, text), *options, devices=devices)


def laps(goal):
    return LAPS.replace("GOAL", str(goal))


def test_a_crash_is_caught_counted_told_and_replayed_and_no_secret_is_kept(tmp_path):
    game, night = MortalGame(9000), tmp_path / "night"
    with serving() as server:
        outcome = play(game, tmp_path, laps(3), "--journal", night, entry=f"  notify: {server.address}")
    assert (outcome.status, "laps = 3" in outcome.err) == (0, True), outcome.err
    assert game.taps == [("title", "start"), *[("field", "cross")] * 2] * 2
    assert (game.down_at_starts, game.down_at_ends) == ([False] * 2, [False])
    assert server.taken[0] == "Restart number 1 of the game, since the game has closed."
    assert "It restarted the game 1 time." in server.taken[1]
    assert [restart.reason for restart in read_summary(night).last_restarts] == ["the game has closed."]
    kept = b"".join(path.read_bytes() for path in night.rglob("*") if path.is_file()).decode("latin-1")
    assert SECRET not in kept + outcome.err + "".join(server.taken)
    assert "has the presses of the run" in waypad("plan", tmp_path / "route.yaml", "--replay", night).err


def test_a_game_that_hangs_and_so_loses_the_focus_is_restarted(tmp_path):
    game = MortalGame(9000, hangs=True)
    outcome = play(game, tmp_path, laps(3), "--journal", tmp_path / "night", entry="  timeout: 20s")
    assert (outcome.status, "laps = 3" in outcome.err) == (0, True), outcome.err
    assert "has not responded for 20" in read_summary(tmp_path / "night").last_restarts[0].reason


@pytest.mark.parametrize("steps", ["[wait: 1min]", "[{try: [wait: 1min], retries: 9, else: [tap: cross]}]"])
def test_a_crash_that_no_step_mends_fails_the_run_at_once(tmp_path, steps):
    game = MortalGame(5000)
    outcome = play(game, tmp_path, f"steps: {steps}")
    assert (outcome.status, "the game has closed" in outcome.err, game.clock.elapsed < 7000) == (1, True, True)
    assert (len(game.down_at_starts), game.taps) == (1, [])


RECOVERING = "steps: [{repeat: forever, steps: [{try: [wait: 1h], else: [restart: game]}]}]"


@pytest.mark.parametrize(
    ("life_ms", "entry", "restarts", "words"),
    [
        (2000, "", 5, "in a row"),
        (100, "", 5, "in a row"),
        pytest.param(70_000, "  restarts: 7", 7, "has had its 7 restarts", marks=pytest.mark.slow),
    ],
)
def test_restarts_are_bounded(tmp_path, life_ms, entry, restarts, words):
    outcome = play(game := MortalGame(2000, *[life_ms] * 50), tmp_path, RECOVERING, entry=entry)
    assert (outcome.status, len(game.down_at_starts), words in outcome.err) == (1, 1 + restarts, True), outcome.err
    assert ("`lock_files`" in outcome.err) == (life_ms < 60_000)


def test_restarts_that_the_sequence_makes_as_a_matter_of_course_are_not_bounded_and_flood_nobody(tmp_path):
    game, text = MortalGame(), "steps: [{repeat: 30, steps: [press: l1, wait: 100ms, restart: game]}, tap: cross]"
    with serving() as server:
        outcome = play(game, tmp_path, text, entry=f"  restarts: 2\n  notify: {server.address}")
    assert (outcome.status, "restarted the game 30 times" in outcome.err) == (0, True), outcome.err
    assert (any(game.down_at_ends), game.buttons[-2], len(server.taken) <= 12) == (False, "cross", True)


def test_resume_remembers_the_game(tmp_path):
    night = tmp_path / "night"
    assert play(MortalGame(), tmp_path, laps(4), "--journal", night, "--max-time", "14s").status == 0
    with serving() as server:
        text, entry = laps(4), f"  notify: {server.address}"
        outcome = play(MortalGame(4000), tmp_path, text, "--resume", night, entry=entry, devices=())
    assert (outcome.status, "laps = 4" in outcome.err, "--game g" in outcome.err) == (0, True, True), outcome.err
    assert "Restart number 1" in server.taken[0]


def test_an_option_that_is_given_wins(tmp_path):
    game = MortalGame()
    with serving() as own, serving() as given:
        options = "--pad", "sim", "--notify", given.address
        assert play(game, tmp_path, "steps: [tap: cross]", *options, entry=f"  notify: {own.address}").status == 0
    assert (game.taps, len(own.taken), len(given.taken)) == ([], 0, 1)


def test_restart_without_a_launch_is_refused_at_its_line_but_checks(tmp_path):
    game, path = MortalGame(), write(tmp_path, "steps:\n- tap: cross\n- restart: game")
    [(line, _, message)] = run(game, path).faults()
    assert (line, "`launch`" in message, game.taps, waypad("check", path).status) == (3, True, [], 0)


def test_a_program_plays_a_game_by_its_name(tmp_path, own_plugins):
    bot.pad("game")(lambda: game)
    write(tmp_path, "g:\n  pad: game", "games.yaml")
    with fake_time((game := MortalGame()).clock):
        bot.play(bot.load(write(tmp_path, "steps: [tap: cross]")), game="G")
    assert game.taps == [("title", "cross")]


def test_every_command_with_a_pad_or_a_sensor_takes_a_game(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, "steps: []").parent)
    write(tmp_path, "g:\n  pad: no-such-pad\n  sensor: no-such-sensor", "games.yaml")
    helps = {name: waypad(name, "--help").out for name in re.findall(r"^  (\w+)  ", waypad("--help").out, re.MULTILINE)}
    takers = [name for name, text in helps.items() if re.search(r"^  --(pad|sensor) ", text, re.MULTILINE)]
    assert len(takers) >= 8
    for name in takers:
        arguments = [] if name == "release" else ["route.yaml" if name in ("run", "look", "edit") else "new.yaml"]
        outcome = waypad(name, *arguments, "--game", "g")
        assert (outcome.status, "games.yaml:" in outcome.err, "no-such-" in outcome.err) == (2, True, True), name
