"""How sound gets from a source to a listener: through walls, muffled by them, or round them."""

import math

import numpy as np
from numba import njit

from avrl.envs.geometry import EVERYWHERE, cast_ray, count_walls, route_tree

MODELS = ("free", "walls", "path")
FREE, WALLS, PATH = range(3)


@njit(cache=True, nogil=True)
def arrival(
    model: int, walls: np.ndarray, listener: np.ndarray, source: np.ndarray, tree: np.ndarray
) -> tuple[float, float, int]:
    """The way (x, y) to where the source seems to be, as far off as its sound has come, and the walls it came through.

    `tree` keeps the routes from the source between calls, and is infinite before the first.
    """
    x, y = listener
    dx, dy = source[0] - x, source[1] - y
    if model == FREE or cast_ray(walls, x, y, dx, dy) >= 1:
        return dx, dy, 0
    if model == WALLS:
        return dx, dy, count_walls(walls, x, y, dx, dy)
    if tree[int(source[1]), int(source[0]), 0] != 0:
        tree[:] = route_tree(walls, (int(source[0]) + 0.5, int(source[1]) + 0.5), EVERYWHERE)
    shortest = np.inf
    for row in range(int(y) - 1, int(y) + 2):
        for column in range(int(x) - 1, int(x) + 2):
            if tree[row, column, 0] == np.inf:
                continue
            bend = np.float64(tree[row, column, 1]), np.float64(tree[row, column, 2])
            for via_x, via_y in (bend, (column + 0.5, row + 0.5)):
                gap = math.hypot(via_x - x, via_y - y)
                length = tree[int(via_y), int(via_x), 0] + gap
                # The listener's own cell would give a direction that swings about as it crosses the centre.
                elsewhere = int(via_x) != int(x) or int(via_y) != int(y)
                if elsewhere and length < shortest and cast_ray(walls, x, y, via_x - x, via_y - y) >= 1:
                    shortest, dx, dy = length, (via_x - x) / gap * length, (via_y - y) / gap * length
    return dx, dy, 0
