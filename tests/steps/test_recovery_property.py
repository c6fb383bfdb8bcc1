"""Random nests of try, leave, during and hooks press what a small model says, which goes frame by frame."""

import contextlib
import itertools
import json
import random

import pytest

import bot

FRAMES, FLAGS = 120, "abcd"


def random_steps(rng, depth, *, in_loop=False, beside=False):
    def inner(**changes):
        return random_steps(rng, depth - 1, **{"in_loop": in_loop, "beside": beside, **changes})

    def some(**keys):
        return {word.rstrip("_"): value for word, value in keys.items() if rng.random() < 0.6}

    def flag():
        return rng.choice(FLAGS)

    time = f"{rng.randint(1, 9)}f"
    kinds = [
        lambda: {"hold": rng.choice(["square", "select"] if beside else ["cross", "circle"]), "for": time},
        lambda: {"wait": time},
        lambda: {"press": rng.choice(["l3"] if beside else ["l1", "r1"])},
        lambda: {"release": rng.choice(["l1", "r1", "l3"])},
        lambda: {"if": flag(), "then": [{"fail": "no"}]},
        lambda: {"if": flag(), "then": [{"leave": rng.choice(["loop", "pass"])} if in_loop else {"wait": time}]},
        lambda: {"repeat": 2, "steps": [{"wait": "1f"}, *inner(in_loop=True)]},
        lambda: (
            {"stick": "up", "for": time, "during": inner(in_loop=False, beside=True)} if not beside else {"wait": time}
        ),
        *[lambda: {"try": inner(), **some(unless=flag(), timeout=time, retries=1, else_=[{"wait": "1f"}, *inner()])}]
        * 3,
    ]
    return [rng.choice(kinds[: None if depth else 6])() for _ in range(rng.randint(1, 4))]


class GivenUp(Exception):
    """Its argument is the `try` that is meant, or None for the nearest."""


class Left(Exception):
    pass


class Runner:
    """A runner's generator yields once for each frame, with `buttons` set to what it wants down."""

    def __init__(self, model, steps, priority=-1, owner=None):
        self.model, self.priority, self.owner = model, priority, owner
        self.buttons, self.tries, self.side, self.put_down = set(), [], None, []
        self.frames, self.frames_had, self.gap_ends = self.run(steps), 0, None

    def pass_time(self, frames, buttons=(), *, is_wait=False):
        end, self.buttons = self.model.now + frames, set(buttons)
        while self.model.now < end if is_wait else frames:
            before = self.frames_had
            yield
            frames -= self.frames_had - before

    def let_go(self, since=0):
        for button, serial in self.put_down[since:]:
            if self.model.held.get(button) == serial:
                del self.model.held[button]

    def run(self, steps):
        model = self.model
        for step in steps:
            button = step.get("hold") or step.get("press")
            if (model.now, button) in model.cut:
                yield from self.gap()
            if "hold" in step:
                yield from self.pass_time(int(step["for"][:-1]), [button])
            elif "wait" in step:
                yield from self.pass_time(int(step["wait"][:-1]), is_wait=True)
            elif "press" in step and button not in model.held:
                model.held[button] = object()
                for runner in filter(None, (self, self.owner)):
                    runner.put_down.append((button, model.held[button]))
            elif "release" in step:
                model.held.pop(step["release"], None)
            elif "fail" in step:
                raise GivenUp(None)
            elif "leave" in step:
                raise Left(step["leave"])
            elif "if" in step and model.flag(step["if"]):
                yield from self.run(step["then"])
            elif "repeat" in step:
                yield from self.loop(step)
            elif "stick" in step:
                yield from self.with_during(step)
            elif "try" in step:
                yield from self.attempt(step)
            self.ask(only_unless=True)

    def gap(self):
        self.gap_ends = self.model.now + 3
        try:
            yield from self.pass_time(3)
        finally:
            self.gap_ends = None

    def loop(self, step):
        for _ in range(step["repeat"]):
            try:
                yield from self.run(step["steps"])
            except Left as left:
                if left.args == ("loop",):
                    return

    def with_during(self, step):
        self.side = side = Runner(self.model, step["during"], owner=self)
        try:
            self.advance_side()
            yield from self.pass_time(int(step["for"][:-1]))
            while self.side:
                yield
        finally:
            if self.side:
                side.let_go()
            self.side = None

    def advance_side(self, error=None):
        try:
            self.side.frames.throw(error) if error else next(self.side.frames)
        except StopIteration:
            self.side = None

    def attempt(self, step):
        for retried in itertools.count():
            since, began = len(self.put_down), self.model.now
            looked, this = self.model.looked, (step, began + int(step.get("timeout", "999f")[:-1]))
            self.tries.append(this)
            try:
                if "unless" in step and self.model.flag(step["unless"]):
                    self.ask(only_unless=True)
                return (yield from self.run(step["try"]))
            except GivenUp as given_up:
                if given_up.args[0] is not None and given_up.args[0] is not this:
                    raise
            finally:
                self.tries.pop()
            self.let_go(since)
            self.model.cut = {(self.model.now, b) for b in self.model.shown[-1] - self.model.held.keys()}
            yield from self.run(step.get("else", []))
            if "retries" not in step:
                return None
            if retried == step["retries"]:
                raise GivenUp(None)
            if self.model.now == began and self.model.looked > looked:
                yield from self.pass_time(1, is_wait=True)

    def ask(self, *, only_unless=False):
        for this in self.tries:
            step, end = this
            if self.model.now in self.model.flags.get(step.get("unless"), ()):
                raise GivenUp(this)
            if not only_unless and self.model.now >= end:
                raise GivenUp(this)


class Model:
    def __init__(self, steps, hooks, flags):
        self.flags, self.hooks, self.reacted = flags, hooks, set()
        self.now, self.held, self.cut, self.shown, self.looked = 0, {}, set(), [set()], 0
        self.stack, self.deferred, self.failed = [Runner(self, steps)], [], False
        with contextlib.suppress(StopIteration):
            self.play()

    def flag(self, name):
        self.looked += 1
        return self.now in self.flags[name]

    def throw(self, runner, error):
        while self.stack[-1] is not runner:
            self.stack.pop().let_go()
        self.resume(error)

    def resume(self, error=None):
        try:
            self.stack[-1].frames.throw(error) if error else next(self.stack[-1].frames)
        except StopIteration:
            if len(self.stack) == 1:
                raise
            self.stack.pop()
            self.resume()
        except GivenUp:
            self.failed = True
            raise StopIteration from None

    def one_guard(self):
        main = self.stack[0]
        for runner in filter(None, (main, main.side)):
            try:
                runner.ask()
            except GivenUp as error:
                if runner is main:
                    self.throw(main, error)
                elif not self.move_side(error) and self.stack[-1] is main:
                    self.resume()  # it may have been waiting for that; if not, no frame of its own has passed
                return True
        return False

    def move_side(self, error=None):
        try:
            self.stack[0].advance_side(error)
        except GivenUp as failure:
            self.throw(self.stack[0], failure)
            return True
        return False

    def one_hook(self):
        top = self.stack[-1]
        for priority, (flag, steps) in enumerate(self.hooks):
            is_asked = priority > max([top.priority, *(waiting.priority for waiting in self.deferred)])
            if self.now not in self.flags[flag]:
                self.reacted.discard(priority)
            elif is_asked and priority not in self.reacted:
                self.reacted.add(priority)
                self.deferred.append(Runner(self, steps, priority))
        if not self.deferred or top.gap_ends:
            return False
        self.stack += self.deferred
        self.deferred = []
        self.resume()
        return True

    def play(self):
        self.resume()
        while self.now < FRAMES:
            while self.one_guard() or self.one_hook():
                pass
            top, side = self.stack[-1], self.stack[0].side
            self.shown.append({*self.held, *top.buttons, *(side.buttons if side else ())})
            self.now += 1
            for runner in filter(None, (top, side)):
                runner.frames_had += 1
            if side and self.move_side():
                continue
            if self.deferred and top.gap_ends == self.now:
                self.stack, self.deferred = self.stack + self.deferred, []
            self.resume()


@pytest.mark.parametrize("seed", range(300))
def test_the_same_presses(bench, seed):
    rng = random.Random(seed)
    flags = {name: {t + n for t in rng.sample(range(FRAMES), 9) for n in range(3)} for name in (*FLAGS, "e", "f")}
    hooks = [
        (flag, [{"press": b}, {"wait": "2f"}, {"hold": "triangle", "for": "3f"}, {"release": b}])
        for flag, b in zip("ef", ("l2", "r2"), strict=True)
    ]
    steps = [{"try": random_steps(rng, 3)} for _ in range(3)] + random_steps(rng, 1)
    listed = [{"watch": {"when": flag, "priority": rank, "then": then}} for rank, (flag, then) in enumerate(hooks)]
    model = Model(steps, hooks, flags)
    failed = False
    try:
        values = {name: (lambda frame, on=on: frame in on) for name, on in flags.items()}
        bench.play(f"hooks: {json.dumps(listed)}\nsteps: {json.dumps(steps)}", **values)
    except bot.RunError:
        failed = True
    seen = [set(filter(None, buttons.split("+"))) for buttons, frames in bench.seen for _ in range(frames)]
    assert seen[:FRAMES] == model.shown[1:]
    assert bench.pad.buttons[-1] == ""
    assert failed == model.failed or len(seen) >= FRAMES
