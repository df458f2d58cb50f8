"""Curiosity about vectors: a reward for taking an observed value beyond where its episode has had it."""

from collections.abc import Hashable

import numpy as np
from torch import Tensor

from avrl.algorithms.experience import Segment
from avrl.algorithms.novelty import Novelty
from avrl.networks.fusion import FusionEncoder


class VectorCuriosity(Novelty):
    """A value's growth in range counts as a share of its range in the whole run, so its units do not matter."""

    name = "Vector Curiosity"
    enough_feedback = 1 / 400  # it gives way sooner than sound, as the edge of a range is often a cliff
    value_fades = True  # or it would slow the learning of the game's own value

    def __init__(self, strength: float) -> None:
        super().__init__(strength)
        # Each holds the highest of every value, and then the highest of its negative.
        self._episodes: dict[Hashable, np.ndarray] = {}
        self._run = np.array(-np.inf)

    def _earnings(self, segment: Segment, inputs: list[Tensor], encoder: FusionEncoder) -> np.ndarray:
        values = encoder.vectors(inputs).numpy().astype(float)
        bounds = np.stack([values, -values], axis=1)
        earlier = self._episodes.pop(segment.agent, None)
        if earlier is not None and not segment.starts:
            bounds[0] = np.maximum(bounds[0], earlier)
        bounds = np.maximum.accumulate(bounds)
        if not segment.done:
            self._episodes[segment.agent] = bounds[-1].copy()
        self._run = np.maximum(self._run, bounds[-1])
        ranges = self._run.sum(axis=0)
        varies = ranges > 0
        return np.diff(bounds.sum(axis=1)[:, varies], axis=0) @ (1 / ranges[varies]) / max(varies.sum(), 1)
