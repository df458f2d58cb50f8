"""What a game tells those who watch and score it. None of this reaches the policy."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from avrl.envs.geometry import shortest_route

#: The names under which a game reports an outcome's figures.
STATS = {"success": "Task/Success", "spl": "Task/SPL", "sna": "Task/SNA"}


class Effort(NamedTuple):
    cells: float
    actions: int


@dataclass(frozen=True)
class Outcome:
    """How a search ended."""

    success: bool
    least: Effort
    spent: Effort

    @property
    def spl(self) -> float:
        """Success weighted by path length."""
        return self._weighted(self.least.cells, self.spent.cells)

    @property
    def sna(self) -> float:
        """Success weighted by the number of actions, so that turning and pushing at walls count too."""
        return self._weighted(self.least.actions, self.spent.actions)

    def figures(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in STATS}

    def _weighted(self, least: float, spent: float) -> float:
        return float(self.success * (least / spent if spent > least else 1.0))


class Scene(NamedTuple):
    """One agent's level from above, in cells."""

    walls: np.ndarray
    place: np.ndarray
    cubes: np.ndarray  # [cubes, 2]; the target comes first


class Gait(NamedTuple):
    """The most that one action does."""

    stride: float  # cells
    turn: float  # radians


def least_effort(
    walls: np.ndarray, start: np.ndarray, heading: float, goal: np.ndarray, radius: float, gait: Gait
) -> Effort:
    """Along the shortest route to within `radius` of the goal, walked forwards or backwards."""
    length, legs = shortest_route(walls, tuple(start), tuple(goal))
    cells, headings = max(length - radius, 0.0), legs.tolist()
    turns = [math.remainder(first - heading, math.pi) for first in headings[:1]]
    turns += [math.remainder(leg - before, 2 * math.pi) for before, leg in pairwise(headings)]
    return Effort(cells, max(math.ceil(cells / gait.stride) + round(sum(map(abs, turns)) / gait.turn), 1))
