"""An SDL window on Windows, in a process of its own. It notes each key, and is red while K is down, or else blue."""

import os
import queue
import subprocess
import sys
import threading
import time
from pathlib import Path


class Game:
    def __init__(self, stack, folder, title, box=(40, 40, 200, 100)):
        self._log = folder / f"{title}.keys"
        self._log.touch()
        command = [sys.executable, "-P", __file__, title, self._log, *map(str, box)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = stack.enter_context(subprocess.Popen(command, **pipes, text=True))
        stack.callback(self.close)
        self.take_focus()

    def _do(self, command):
        print(command, file=self._process.stdin, flush=True)
        assert self._process.stdout.readline(), "the window's process has ended"

    def take_focus(self):
        self._do("focus")

    def minimise(self):
        self._do("minimize")

    def close(self):
        self._process.kill()
        self._process.wait()

    @property
    def events(self):
        """Each is `+KEY` or `-KEY`, by SDL's names."""
        return self._log.read_text().split("\n")[:-1]


def main(title, log, *box):
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    os.environ["SDL_FRAMEBUFFER_ACCELERATION"] = "0"
    import pygame

    pygame.display.init()
    x, y, width, height = map(int, box)
    window, commands = pygame.Window(title, (width, height), (x, y)), queue.SimpleQueue()
    threading.Thread(target=lambda: [commands.put(line.strip()) for line in sys.stdin], daemon=True).start()
    while True:
        for event in pygame.event.get():
            if event.type in (pygame.KEYDOWN, pygame.KEYUP):
                with Path(log).open("a") as file:
                    file.write("+-"[event.type == pygame.KEYUP] + pygame.key.name(event.key) + "\n")
        window.get_surface().fill("red" if pygame.key.get_pressed()[pygame.K_k] else "blue")
        window.flip()
        if not commands.empty():
            getattr(window, commands.get())()
            print(flush=True)
        time.sleep(0.01)


if __name__ == "__main__":
    main(*sys.argv[1:])
