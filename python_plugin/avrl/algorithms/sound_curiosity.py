"""Curiosity about sound: a reward for each level of loudness that an episode has not yet met."""

import math
from collections.abc import Hashable

import numpy as np
from torch import Tensor

from avrl.algorithms.experience import Segment
from avrl.algorithms.novelty import Novelty
from avrl.networks.fusion import FusionEncoder

_BIN = 0.04  # of the natural log of an RMS: about a third of a decibel
_STEADY = 0.07  # mean change of level in a decision, up to which a sound is taken as it comes
_SLOWEST = 0.1  # rate of the running mean of any other


class SoundCuriosity(Novelty):
    """Quieter counts as much as louder, and no level pays twice, so the agent is paid for changing what it hears.

    Walking backwards changes it just as well, and an agent that settles on that never learns to use its camera.
    So a level pays up to double when the view draws nearer, and down to nothing when it recedes.
    """

    name = "Sound Curiosity"
    enough_feedback = 1 / 50
    value_fades = False  # its value trains the encoders that the policy shares

    def __init__(self, strength: float) -> None:
        super().__init__(strength)
        self._episodes: dict[Hashable, _Episode] = {}

    def _earnings(self, segment: Segment, inputs: list[Tensor], encoder: FusionEncoder) -> np.ndarray:
        first, *powers = np.asarray(encoder.power(inputs)).tolist()
        earlier = self._episodes.pop(segment.agent, None)
        episode = earlier if earlier and not segment.starts else _Episode(first)
        is_new = list(map(episode.hear, powers))
        if not segment.done:
            self._episodes[segment.agent] = episode
        return np.array(is_new) * np.clip(1 + 2 * np.asarray(encoder.looming(inputs)), 0, 2)


class _Episode:
    """The levels met so far. A sound that swells and pauses is averaged, so that what is left is the agent's doing."""

    def __init__(self, power: float) -> None:
        self._last = self._mean = power
        self._unrest = 0.0
        self._met = {self._level()}

    def hear(self, power: float) -> bool:
        """Whether the level is new."""
        change = abs(power - self._last) / (power + self._last) if power else float(self._mean > 0)
        self._unrest += _SLOWEST * (change - self._unrest)
        self._mean += max(_STEADY / max(self._unrest, _STEADY), _SLOWEST) * (power - self._mean)
        self._last, known = power, len(self._met)
        if power:
            self._met.add(self._level())
        return len(self._met) > known

    def _level(self) -> int | None:
        return math.floor(math.log(self._mean) / 2 / _BIN) if self._mean else None
