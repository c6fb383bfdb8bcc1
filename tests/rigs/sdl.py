"""Reads a pad as an emulator does: by polling SDL's controller interface."""

import os

# The guest has no screen and no udev. SDL reads these as it starts.
os.environ.update(SDL_VIDEODRIVER="dummy", SDL_JOYSTICK_DISABLE_UDEV="1", SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS="1")

import pygame
from pygame._sdl2 import controller

from bot.gamepad import Button, PadState

BUTTONS = {
    Button.UP: pygame.CONTROLLER_BUTTON_DPAD_UP,
    Button.DOWN: pygame.CONTROLLER_BUTTON_DPAD_DOWN,
    Button.LEFT: pygame.CONTROLLER_BUTTON_DPAD_LEFT,
    Button.RIGHT: pygame.CONTROLLER_BUTTON_DPAD_RIGHT,
    Button.CROSS: pygame.CONTROLLER_BUTTON_A,
    Button.CIRCLE: pygame.CONTROLLER_BUTTON_B,
    Button.SQUARE: pygame.CONTROLLER_BUTTON_X,
    Button.TRIANGLE: pygame.CONTROLLER_BUTTON_Y,
    Button.L1: pygame.CONTROLLER_BUTTON_LEFTSHOULDER,
    Button.R1: pygame.CONTROLLER_BUTTON_RIGHTSHOULDER,
    Button.L3: pygame.CONTROLLER_BUTTON_LEFTSTICK,
    Button.R3: pygame.CONTROLLER_BUTTON_RIGHTSTICK,
    Button.START: pygame.CONTROLLER_BUTTON_START,
    Button.SELECT: pygame.CONTROLLER_BUTTON_BACK,
    Button.HOME: pygame.CONTROLLER_BUTTON_GUIDE,
}
TRIGGERS = {Button.L2: pygame.CONTROLLER_AXIS_TRIGGERLEFT, Button.R2: pygame.CONTROLLER_AXIS_TRIGGERRIGHT}
STICKS = [
    (pygame.CONTROLLER_AXIS_LEFTX, pygame.CONTROLLER_AXIS_LEFTY),
    (pygame.CONTROLLER_AXIS_RIGHTX, pygame.CONTROLLER_AXIS_RIGHTY),
]
FULL = 32767


class Game:
    def __init__(self):
        pygame.display.init()
        self.controller = None

    def poll(self):
        """The state of the one pad that is plugged in, or None."""
        pygame.event.get()
        if not (self.controller and self.controller.attached()):
            self._find_pad()
        if not self.controller:
            return None
        axis = self.controller.get_axis
        held = {button for button, code in BUTTONS.items() if self.controller.get_button(code)}
        for button, code in TRIGGERS.items():
            assert axis(code) in (0, FULL), f"{button} is part of the way down"
            if axis(code):
                held.add(button)
        return PadState(frozenset(held), *((axis(x) / FULL, -axis(y) / FULL) for x, y in STICKS))

    def close(self):
        if self.controller:
            self.controller.quit()
        self.controller = None
        controller.quit()
        pygame.joystick.quit()

    def _find_pad(self):
        # SDL lists the devices as it starts, but notices later ones only after a delay.
        self.close()
        pygame.joystick.init()
        controller.init()
        found = [index for index in range(controller.get_count()) if controller.is_controller(index)]
        assert len(found) <= 1, "an earlier pad is still plugged in"
        if found:
            self.controller = controller.Controller(found[0])
            pygame.event.get()
