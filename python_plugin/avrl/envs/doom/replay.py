"""Pictures at full resolution, from a second set of engines that play the same episodes again.

An engine renders at one size, and a large frame scaled down is not the small frame that an agent was trained on.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from avrl.envs.doom.engine import Move, Settings, Start
from avrl.envs.doom.pool import EnginePool

FULL_WIDTH = 640


class Replay:
    """Its engines start with the first picture, and play only as far as a picture needs."""

    def __init__(self, settings: Settings, num_agents: int, num_workers: int) -> None:
        self._arguments = replace(settings, camera_width=FULL_WIDTH), num_agents, num_workers
        self._pool: EnginePool | None = None
        self._unplayed: dict[int, list[Start | Move]] = {}

    def follow(self, requests: Mapping[int, Start | Move]) -> None:
        for agent, request in requests.items():
            if isinstance(request, Start):
                self._unplayed[agent] = [request]
            elif agent in self._unplayed:
                self._unplayed[agent].append(request)

    def has_seen_the_start(self, agent: int) -> bool:
        return agent in self._unplayed

    def frame(self, agent: int) -> np.ndarray:
        """As uint8 [height, width, 3]."""
        self._pool = self._pool or EnginePool(*self._arguments)
        for request in self._unplayed[agent]:
            self._pool.run({agent: request})
        self._unplayed[agent].clear()
        return self._pool.reports.frames[agent].transpose(1, 2, 0).copy()

    def close(self) -> None:
        if self._pool:
            self._pool.close()
