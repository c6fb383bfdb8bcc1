"""This game's picture tells the time, so a test can tell which frames were kept."""

import numpy as np

from bot.capture.frames import Frame, Source
from bot.sensors.seeing import SeeingSensor
from tests.simulated_game import Game


class PicturedGame(Game, Source):
    """Each frame is plain grey, ten levels lighter with each second."""

    def __init__(self):
        super().__init__()
        self.sensor = SeeingSensor(self, now=lambda: self.clock.elapsed / 1000)

    def open(self):
        pass

    close = open

    def newest(self):
        level = int(self.clock.elapsed / 100)
        return Frame(np.full((720, 1280, 3), level % 256, np.uint8), 0, level)
