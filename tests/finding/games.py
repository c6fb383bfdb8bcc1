"""The simulated game, with a RAM that holds its position among values that could be taken for it."""

import math
import struct

import numpy as np

from tests.simulated_game import RealisticGame, TileGame

LAYOUTS = {"u8": "B", "s16": "h", "s32": "i", "f32": "f"}


class WithRam:
    """x and y are kept at `addresses`, as `origin` plus `scales` times the position."""

    def keep(self, kind, addresses, scales, origin=(0, 0), *, size=2**21, order="<", noise=2000):
        self.layout, self.addresses, self.scales, self.origin = order + LAYOUTS[kind], addresses, scales, origin
        self.random = np.random.default_rng(size)
        self.ram = bytearray(self.random.integers(0, 256, size, np.uint8) * (self.random.random(size) < 0.5))
        self.noise, self.pictures = min(noise, size // 8), 0
        return self

    def put(self, address, layout, number):
        raw = struct.pack(layout, number if layout.endswith("f") else math.floor(number))
        self.ram[address : address + len(raw)] = raw

    def read_ram(self):
        self.run()
        self.pictures += 1
        ways = [(0, 0), *(way for _, way, _ in self.path if any(way))]
        self.put(0x10, "<I", len(self.path))  # a clock
        self.put(0x14, "<H", len(ways))  # steps taken
        self.put(0x18, "<f", ways[-1][0])  # the way that it faces
        self.put(0x1C, "<f", ways[-1][1])
        self.put(0x20, "<h", 100 * math.sin(len(self.path) / 30))  # a guard on patrol
        self.ram[-self.noise :] = self.random.bytes(self.noise)
        # These change only with a step, as a seed for random battles does.
        self.ram[-2 * self.noise : -self.noise] = np.random.default_rng(len(ways)).bytes(self.noise)
        for address, scale, origin, cells in zip(self.addresses, self.scales, self.origin, self.position, strict=True):
            self.put(address, self.layout, origin + scale * cells)
        return bytes(self.ram)


class RamGame(WithRam, RealisticGame):
    pass


class RamTileGame(WithRam, TileGame):
    pass
