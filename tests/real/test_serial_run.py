"""`waypad run --pad serial:PORT` in a process of its own, through pyserial, against the real firmware.

Everything is judged by the simulated console's log, in polls. Mishaps are timed in polls from the first press.
"""

import os
import re
import shutil
import signal

import pytest

from tests.helpers import write
from tests.rigs.adapter import NOTES, PATIENCE_S, build, read_polls, wait_for
from tests.rigs.bench import planned, running, stretches, waypad_run

ROUTE = """
    stage: {{unit: 50ms, rate: ntsc}}
    steps:
      - [5, 2]
      - {{to: [1, 3], hold: square}}
      - {{stick: {{left: [1, -1], right: [-1, 0]}}, for: 3f}}
      - {{tap: [l3, r3], for: 2f, gap: 1f}}
      - repeat: {pairs}
        steps: [{{tap: cross, for: 1f, gap: 1f}}, {{tap: circle, for: 1f, gap: 1f}}]
"""
LONG = ROUTE.format(pairs=40)  # more than the adapter's queue takes, so the host has to keep it fed
SHORT = ROUTE.format(pairs=5)


def test_a_route_and_one_frame_taps_arrive_poll_for_poll(bench):
    bench.start(LONG)
    printed = bench.finish()
    bench.assert_exact()
    assert "timed by the pad" in printed
    assert "Warning" not in printed
    counted = re.search(r"(\d+) polls counted, 0 gaps in polling, \d+ retr\w+, 0 underruns", printed)
    assert len(bench.seen) <= int(counted[1]) <= len(bench.polls)


def test_under_a_sensor_taps_are_still_exact(bench):
    hooks = "hooks: [watch: {when: {crosses: 999}}]"
    bench.start(f"stage: {{rate: ntsc}}\n{hooks}\nsteps: [{{tap: cross, for: 2f, gap: 2f, times: 30}}]", sensed=True)
    printed = bench.finish()
    assert stretches(bench.seen) == ([("cross", 2), ("", 2)] * 30)[:-1]
    assert ("timed by the pad" in printed, "Warning" in printed) == (True, False)


def test_a_hook_breaks_into_a_queued_hold(bench):
    hooks = "hooks: [watch: {when: {crosses: {above: 30}}, then: [{tap: circle, for: 3f}]}]"
    bench.start(f"stage: {{rate: ntsc}}\n{hooks}\nsteps: [{{hold: cross, for: 150f}}]", sensed=True)
    bench.finish()
    first, hook, rest = (stretch for stretch in stretches(bench.seen) if stretch[0])
    assert (30 < first[1] < 60, hook, first[1] + rest[1]) == (True, ("circle", 3), pytest.approx(150, abs=6))


def test_the_queue_makes_way_for_a_decision_and_starts_again(bench):
    loop = "{repeat: forever, until: {crosses: {at-least: 10}}, steps: [{tap: cross, for: 2f, gap: 9f}]}"
    steps = f"[{loop}, wait: {{crosses: 10}}, {{tap: circle, for: 1f, gap: 1f, times: 20}}]"
    bench.start(f"stage: {{rate: ntsc}}\nsteps: {steps}", sensed=True)
    bench.finish()
    assert [stretch for stretch in stretches(bench.seen) if stretch[0]] == [("cross", 2)] * 5 + [("circle", 1)] * 20


def test_a_pause_waits_for_the_end_of_a_short_press(bench):
    bench.start("stage: {rate: ntsc}\nsteps: [{tap: cross, for: 12f, gap: 12f, times: 5}]", "after 3 halt")
    bench.wait_for_halt()
    bench.host.send_signal(signal.SIGTSTP)
    bench.simulator.tell("go")
    wait_for(lambda: not any(poll["buttons"] for poll in bench.polls[-40:]))
    bench.host.send_signal(signal.SIGTSTP)
    bench.finish()
    assert [stretch for stretch in stretches(bench.seen) if stretch[0]] == [("cross", 12)] * 5


def test_a_host_frozen_for_100_ms_moves_nothing(bench):
    bench.start(LONG, "after 40 halt", "after 60 hurry")
    bench.wait_for_halt()
    bench.host.send_signal(signal.SIGSTOP)
    bench.simulator.tell("patience 0", "run 100000", "patience 30")
    bench.host.send_signal(signal.SIGCONT)
    bench.simulator.tell("go")
    bench.finish()
    bench.assert_exact()


def test_one_damaged_byte_in_1000_moves_nothing(bench):
    bench.start(LONG, "noise 1000 2")
    printed = bench.finish()
    bench.assert_exact()
    figures = bench.simulator.figures
    assert figures["damaged_in"] and figures["damaged_out"]
    assert re.search(r"[1-9]\d* retr", printed)


@pytest.mark.parametrize("one_in", [150, 40, 5])
def test_worse_noise_is_exact_or_fails_aloud(bench, one_in):
    bench.start(LONG, f"after 1 noise {one_in} 1")
    printed = bench.finish(status=None)
    if bench.host.returncode == 0:
        bench.assert_exact()
    else:
        assert "USB cable" in printed
        assert bench.seen == planned(bench.path)[: len(bench.seen)]


@pytest.mark.parametrize("stage", ["stage: {rate: ntsc}", ""], ids=["queued", "host-timed"])
def test_a_killed_host_leaves_the_pad_neutral(bench, stage):
    bench.start(f"{stage}\nsteps: [{{hold: cross, for: 10min}}]", "after 20 halt")
    bench.wait_for_halt()
    bench.host.kill()
    bench.finish(status=-signal.SIGKILL)
    [(buttons, polls)] = stretches(bench.seen)
    assert buttons == "cross"
    assert 20 <= polls < 20 + 15  # 250 ms


def test_ctrl_c_empties_the_queue(bench):
    bench.start("stage: {rate: ntsc}\nsteps: [{hold: cross, for: 10min}]")
    wait_for(lambda: bench.seen)
    bench.host.send_signal(signal.SIGINT)
    bench.host.wait(PATIENCE_S)
    # Time stands still soon after the host's last word, so this is not the adapter giving up on it.
    assert bench.simulator.poll()[:2] == b"\xff\xff"
    bench.finish(status=130)


@pytest.mark.long
def test_a_load_of_15_seconds_is_no_failure(bench):
    bench.start(SHORT, "after 35 load 15000")
    printed = bench.finish()
    bench.assert_exact()
    assert re.search(r"1 gaps? in polling \(the longest 15,?0\d\d ms\)", printed)
    assert "Warning" not in printed


def test_config_in_mid_run_uses_up_no_hold(bench):
    bench.start(SHORT, "after 35 config", "after 1 hurry")
    printed = bench.finish()
    bench.assert_exact()
    assert re.search(r"1 gaps? in polling", printed)


def test_a_pal_console_against_an_ntsc_stage_gets_a_warning(bench):
    bench.start(SHORT, "after 1 hurry", console="pal")
    printed = bench.finish()
    bench.assert_exact()
    assert re.search(r"Warning: .*50\.0.*59\.94", printed)


def test_an_unplugged_cable_fails_aloud(bench):
    bench.start(LONG, "after 10 unplug")
    assert "unplugged" in bench.finish(status=1)
    bench.assert_cut_short()


@pytest.mark.parametrize("hang", ["hang", "hang masked"])
def test_a_watchdog_reset_fails_aloud(bench, hang):
    bench.start(LONG, f"after 10 {hang}")
    assert "restarted" in bench.finish(status=1)
    bench.assert_cut_short()


def test_a_console_that_is_not_polling_is_named(bench):
    bench.start(SHORT, console="off")
    bench.simulator.tell("patience 150", "hurry")
    assert "not polling" in "".join(bench.host.communicate(timeout=PATIENCE_S))
    assert bench.host.returncode == 1


def test_a_button_stays_down_while_waiting_for_enter(bench):
    steps = "[{press: r2}, {tap: cross, for: 1f, gap: 2f}, {wait: enter}, {tap: circle, for: 2f, gap: 3f}]"
    bench.start(f"stage: {{rate: ntsc}}\nsteps: {steps}", "after 1 hurry")
    wait_for(lambda: len(bench.seen) > 40 or bench.host.poll() is not None)
    bench.host.stdin.write("\n")
    bench.finish()
    before, (kept, polls), *after = stretches(bench.seen)
    assert (before, kept, after) == (("cross+r2", 1), "r2", [("circle+r2", 2), ("r2", 3)])
    assert polls >= 40


def test_without_a_rate_the_host_keeps_time(bench):
    # Enter ends each hold only once the console has seen it, so a starved process can lose none.
    steps = "[{press: cross}, {wait: enter}, {release: all}, {press: [up, l3]}, {wait: enter}, {wait: 50ms}]"
    bench.start(f"steps: {steps}")
    for count in (1, 2):
        wait_for(lambda count=count: len(stretches(bench.seen)) >= count or bench.host.poll() is not None)
        print(file=bench.host.stdin, flush=True)
    assert "timed by the host" in bench.finish()
    assert [buttons for buttons, _ in stretches(bench.seen)] == ["cross", "l3+up"]


def test_a_game_that_stays_digital_needs_the_analog_button(bench):
    bench.start(SHORT, "after 1 hurry", console="ntsc plain", option=",analog")
    assert "digital" not in bench.finish()
    bench.assert_exact()


def test_sticks_in_digital_mode_get_a_warning(bench):
    bench.start(SHORT, "after 1 hurry", console="ntsc plain")
    assert ",analog" in bench.finish()


@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM"])
def test_simulate_offers_a_port_and_logs_each_poll(tmp_path_factory, tmp_path, ending):
    build()
    log = write(tmp_path, '{"poll": -1, "buttons": []}\n', "my polls.jsonl")
    cache = tmp_path_factory.getbasetemp() / "simulate"
    sources = sorted([*NOTES.glob("simulator/*"), *NOTES.glob("waypad_adapter/*")])
    environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
    with running(NOTES / "simulate", log.name, cwd=tmp_path, env=environment, start_new_session=True) as simulate:
        port = simulate.stdout.readline().strip()
        # This simulator waits for no host, so a starved one may fail. It is greeted again, and has to get through.
        route = write(tmp_path, "stage: {rate: ntsc}\nsteps: [{tap: [r3, cross, l1], for: 2f}]")
        for _ in range(5):
            with waypad_run(route, port) as host:
                host.communicate(timeout=PATIENCE_S)
            if host.returncode == 0:
                break
        simulate.send_signal(getattr(signal, ending))
        assert (simulate.communicate(timeout=PATIENCE_S), simulate.returncode) == (("", ""), 0)
        with pytest.raises(ProcessLookupError):
            os.killpg(simulate.pid, 0)
    polls = read_polls(log)
    assert [poll["poll"] for poll in polls] == list(range(-1, len(polls) - 1))
    assert [poll["buttons"] for poll in polls if poll["buttons"]][-2:] == [["cross", "l1", "r3"]] * 2
    assert sources == sorted([*NOTES.glob("simulator/*"), *NOTES.glob("waypad_adapter/*")])


def test_simulate_names_what_to_install(tmp_path):
    build()
    for tool in ("bash", "dirname", "readlink"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    with running(NOTES / "simulate", tmp_path / "log", env={"PATH": str(tmp_path)}) as simulate:
        out, err = simulate.communicate(timeout=PATIENCE_S)
    assert (out, simulate.returncode) == ("", 127)
    assert "apt-get install" in err
    assert "gcc-avr" in err
