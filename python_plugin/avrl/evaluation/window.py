"""`avrl play`'s window, with live stereo sound."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from avrl.errors import UsageError
from avrl.evaluation.dashboard import Moment, draw

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
import pygame


class Window:
    def __init__(self) -> None:
        self.is_open = True
        self._down: set[str] = set()
        self._tapped: set[str] = set()

    def held(self) -> set[str]:
        """With the keys that were pressed and let go since the last call."""
        tapped, self._tapped = self._tapped, set()
        return self._down | tapped

    def show(self, moment: Moment, sound: np.ndarray) -> None:
        """Returns once the sound before this one has ended, which keeps the game in time with its sound."""
        frame, screen = draw(moment), pygame.display.get_surface()
        if not screen or screen.get_size() != frame.size:
            screen = pygame.display.set_mode(frame.size)
        screen.blit(pygame.image.frombytes(frame.tobytes(), frame.size, "RGB"), (0, 0))
        pygame.display.flip()
        channel = pygame.mixer.Channel(0)
        channel.queue(pygame.mixer.Sound(buffer=np.ascontiguousarray(sound.T * 32767, np.int16).tobytes()))
        while channel.get_queue() and channel.get_busy():  # one queued just as the last ends is never started
            pygame.time.wait(2)
        for event in pygame.event.get():
            if event.type == pygame.KEYDOWN:
                self._down.add(key := pygame.key.name(event.key))
                self._tapped.add(key)
            elif event.type == pygame.KEYUP:
                self._down.discard(pygame.key.name(event.key))
            self.is_open &= event.type != pygame.QUIT and "escape" not in self._tapped


@contextmanager
def open_window(sound_rate: int) -> Iterator[Window]:
    try:
        pygame.display.init()
        pygame.mixer.init(sound_rate, -16, 2, 256, allowedchanges=0)
        pygame.display.set_caption("avrl")
        yield Window()
    except pygame.error as error:
        raise UsageError(
            f"Cannot open a window with sound ({error}). To play in silence, set SDL_AUDIODRIVER=dummy; "
            "with no screen, use avrl record."
        ) from None
    finally:
        pygame.quit()
