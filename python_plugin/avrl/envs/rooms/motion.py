"""How a round agent moves among square walls."""

import math

import numpy as np
from numba import njit

FORWARD, BACK, LEFT, RIGHT = range(4)
STRIDE = 0.5  # metres
TURN = math.radians(20)
RADIUS = 0.3
_SUBSTEPS = 4  # each shorter than the radius, so the centre never enters a wall


@njit(cache=True, nogil=True)
def _push_out(walls: np.ndarray, x: float, y: float) -> tuple[float, float]:
    column, row = int(x), int(y)
    # Sides come before corners, or the seam between two cells of a straight wall would catch the agent.
    for across, down in ((-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)):
        if walls[row + down, column + across]:
            dx = x - min(max(x, column + across), column + across + 1)
            dy = y - min(max(y, row + down), row + down + 1)
            gap = math.hypot(dx, dy)
            if gap < RADIUS:
                x, y = x + dx * (RADIUS / gap - 1), y + dy * (RADIUS / gap - 1)
    return x, y


@njit(cache=True, nogil=True)
def move(walls: np.ndarray, places: np.ndarray, headings: np.ndarray, actions: np.ndarray, walked: np.ndarray) -> None:
    """Applies one action to each agent, in place."""
    for agent, action in enumerate(actions):
        if action >= LEFT:
            headings[agent] += TURN if action == RIGHT else -TURN
            continue
        stride = (STRIDE if action == FORWARD else -STRIDE) / _SUBSTEPS
        x, y = places[agent]
        for _ in range(_SUBSTEPS):
            x, y = _push_out(walls, x + stride * math.sin(headings[agent]), y - stride * math.cos(headings[agent]))
        walked[agent] += math.hypot(x - places[agent, 0], y - places[agent, 1])
        places[agent, 0], places[agent, 1] = x, y
