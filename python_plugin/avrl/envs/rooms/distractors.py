"""Places the target's look-alikes, so that only sound tells them from it and none bars the way to it."""

import numpy as np

from avrl.envs.geometry import shortest_route
from avrl.envs.layout import Layout
from avrl.envs.rooms.options import RoomsOptions
from avrl.errors import UsageError

_ATTEMPTS = 100


def draw_distractors(
    layout: Layout, start: np.ndarray, target: np.ndarray, options: RoomsOptions, rng: np.random.Generator
) -> list[np.ndarray]:
    """They are as far from the start as a target may be, and no two cubes can be reached from one spot."""
    if not options.distractors:
        return []
    radius = options.success_radius
    reach = np.hypot(*(layout.floor - start).T)
    allowed = layout.floor[(reach >= options.min_distance) & (reach <= options.max_distance)]
    for _ in range(_ATTEMPTS):
        cubes, free = [target], allowed
        while len(cubes) <= options.distractors and len(free := free[np.hypot(*(free - cubes[-1]).T) > 2 * radius]):
            cubes.append(free[rng.integers(len(free))])
        if len(cubes) > options.distractors:
            walls = with_obstacles(layout.walls, np.array(cubes[1:]), radius)
            if (
                not walls[int(start[1]), int(start[0])]
                and shortest_route(walls, tuple(start), tuple(target))[0] < np.inf
            ):
                return cubes[1:]
    raise UsageError(
        f"Found no room for {options.distractors} distractors that leaves the way to the target open. "
        "Use fewer, a larger layout, or a wider span from min_distance to max_distance."
    )


def with_obstacles(walls: np.ndarray, distractors: np.ndarray, radius: float) -> np.ndarray:
    """Walls off the cells from whose centre a distractor would be reached."""
    rows, columns = np.ogrid[: walls.shape[0], : walls.shape[1]]
    x, y = distractors.T[:, :, None, None] - 0.5
    return walls | ((columns - x) ** 2 + (rows - y) ** 2 <= radius**2).any(axis=0)
