"""Names a sensor that shows nothing, or that gives something other than a number."""

import logging
from collections.abc import Sequence

import numpy as np

from avrl.algorithms.learner import require_finite
from avrl.audio.format import is_silent
from avrl.networks.blueprint import Sensor

_PATIENCE = 100  # steps; ten seconds of our own games
_SILENT = (
    "has been silent for all of its first {} decisions. Check that something plays within earshot; "
    "`avrl check --env ENV` shows the levels."
)
_CONSTANT = (
    "has shown one unchanging picture for its first {} decisions. A build renders nothing under --no-graphics; "
    "leave that out, or set senses: audio."
)
_log = logging.getLogger(__name__)


class SensorWatch:
    def __init__(self, sensors: Sequence[Sensor], used: Sequence[int]) -> None:
        self._sensors, self._used = sensors, used
        self._dull = [index for index in used if sensors[index].kind != "vector"]
        self._first_frames: dict[int, np.ndarray] = {}
        self._steps = self._decisions = 0

    def require_numbers(self, observations: Sequence[np.ndarray]) -> None:
        for index in self._used:
            if observations[index].dtype != np.uint8:
                require_finite(observations[index].sum(dtype=float), f"A value from {self._sensors[index].name}")

    def see(self, observations: Sequence[np.ndarray], steps: int = 1) -> None:
        if not self._dull:
            return
        self._steps, self._decisions = self._steps + steps, self._decisions + len(observations[0])
        self._dull = [index for index in self._dull if self._is_dull(index, observations[index])]
        if self._steps >= _PATIENCE:
            for sensor in (self._sensors[index] for index in self._dull):
                _log.warning(
                    f"The sensor {sensor.name} {(_SILENT if sensor.audio else _CONSTANT).format(self._decisions)}"
                )
            self._dull = []

    def _is_dull(self, index: int, observation: np.ndarray) -> bool:
        if self._sensors[index].audio:
            return is_silent(observation)
        return bool((observation == self._first_frames.setdefault(index, observation[0])).all())
