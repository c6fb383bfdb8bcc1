"""Small games in a real window, one for each recipe that watches. Each keeps its own count of what the player did."""

import contextlib
import itertools
import threading
import time

import numpy as np

TITLE, PAD = "Arcade", "keyboard:cross=z,circle=x,l1=q,r1=e,start=enter,select=backspace"
LEFT, RIGHT = [24, 40, 48, 48], [140, 40, 48, 48]
_SIZE = 240, 180


def _sprite(seed):
    return np.random.default_rng(seed).integers(0, 256, (6, 6, 4), np.uint8).repeat(8, 0).repeat(8, 1)


class Arcade:
    """`left` and `right` are the pictures that show. `tick` is given the keys that have gone down, and those held."""

    left = right = None
    is_posing = True
    """While this is set the game stands still at what is to be pointed at."""

    def tick(self, now, pressed, held):
        raise NotImplementedError

    @contextlib.contextmanager
    def on(self, screen):
        window, is_over = screen.window(TITLE, (0, 0, *_SIZE)), threading.Event()
        thread = threading.Thread(target=self._play, args=(window, is_over))
        thread.start()
        try:
            yield self
        finally:
            is_over.set()
            thread.join()
            window.close()

    def _play(self, window, is_over):
        read, held, drawn = 0, set(), None
        while not is_over.wait(0.005):
            events, now = window.events[read:], time.monotonic()
            read += len(events)
            for event in events:
                (held.add if event[0] == "+" else held.discard)(event[1:])
            if not self.is_posing:
                self.tick(now, [event[1:] for event in events if event[0] == "+"], held)
            if drawn != (drawn := (id(self.left), id(self.right), beat := int(now * 4))):
                frame = np.full((*_SIZE[::-1], 4), 60, np.uint8)
                frame[150:170, beat % 11 * 20 :][:, :20] = 200  # or it would count as frozen
                for picture, (x, y, width, height) in ((self.left, LEFT), (self.right, RIGHT)):
                    if picture is not None:
                        frame[y : y + height, x : x + width] = picture
                window.draw(frame)


class Grass(Arcade):
    """Two turns start a battle, and two blows win it. After the first blow, its sign is hidden for a moment."""

    left = SIGN = _sprite(1)
    turns = life = wins = blows_at_nothing = hidden_until = 0

    def tick(self, now, pressed, held):
        for key in pressed:
            if key == "z" and not self.life:
                self.blows_at_nothing += 1
            elif key == "z":
                self.life, self.hidden_until = self.life - 1, now + 0.6
                self.wins += not self.life
            elif key in ("Left", "Right") and not self.life:
                self.turns += 1
                self.life = 2 * (self.turns % 2 == 0)
        self.left = self.SIGN if self.life and now > self.hidden_until else None


class Shrine(Arcade):
    """Cross leads to an encounter, whose creature shows a little later. The third has other colours."""

    left, right = NAME, USUAL = _sprite(2), _sprite(3)
    RARE = np.ascontiguousarray(USUAL[:, :, [1, 2, 0, 3]])
    encounters, began = 0, None

    def tick(self, now, pressed, held):
        if held >= {"q", "e", "Return", "BackSpace"}:
            self.began = None
        elif "z" in pressed and not self.began:
            self.began, self.encounters = now, self.encounters + 1
        creature = self.RARE if self.encounters == 3 else self.USUAL
        self.left = self.NAME if self.began else None
        self.right = creature if self.began and now > self.began + 0.4 else None


class Storm(Arcade):
    """Once `flashes` lists how long each lasts, it flashes. `answers` counts the presses that each has had."""

    left = WHITE = np.full((48, 48, 4), 250, np.uint8)

    def __init__(self):
        self.flashes, self.answers, self._ends = [], [], 0

    def tick(self, now, pressed, held):
        if self.flashes and now > self._ends + 0.6:
            self._ends = now + self.flashes.pop(0)
            self.answers.append(0)
        self.left = self.WHITE if now < self._ends else None
        if "z" in pressed:
            self.answers[-1] += pressed.count("z")


class Rope(Arcade):
    """Once it is ready, a round begins, and lasts for eight jumps. `jumps` has the time of each."""

    left = CUE = _sprite(4)
    is_ready = False

    def __init__(self):
        self.jumps = []

    def tick(self, now, pressed, held):
        self.jumps += itertools.repeat(now, pressed.count("z"))
        self.left = self.CUE if self.is_ready and len(self.jumps) < 8 else None
