"""Where everything is, for all agents at once. A metre is a cell."""

from typing import NamedTuple

import numpy as np

from avrl.envs.layout import Layout
from avrl.envs.rooms.options import MOST_DISTRACTORS


class World(NamedTuple):
    walls: np.ndarray  # bool [layouts, rows, columns]; smaller layouts are padded with wall
    levels: np.ndarray  # by agent, like the rest: which layout it is in
    places: np.ndarray
    headings: np.ndarray  # radians, clockwise from up the page
    cubes: np.ndarray  # [agents, cubes, 2]; the target comes first
    velocities: np.ndarray  # of the cubes, in metres a decision
    counts: np.ndarray  # how many of the cubes are in play

    @staticmethod
    def empty(layouts: list[Layout], agents: int) -> "World":
        walls = np.ones((len(layouts), *np.max([layout.walls.shape for layout in layouts], axis=0)), bool)
        for padded, layout in zip(walls, layouts, strict=True):
            padded[: layout.walls.shape[0], : layout.walls.shape[1]] = layout.walls
        levels, counts = np.zeros((2, agents), np.int64)
        cubes, velocities = np.zeros((2, agents, 1 + MOST_DISTRACTORS, 2))
        return World(walls, levels, np.zeros((agents, 2)), np.zeros(agents), cubes, velocities, counts)
