"""How a round agent, and drifting cubes, move among square walls."""

import math

import numpy as np
from numba import njit

from avrl.envs.rooms.world import World

FORWARD, BACK, LEFT, RIGHT = range(4)
STRIDE = 0.5  # metres
TURN = math.radians(20)
RADIUS = 0.3
_CUBE_REACH = 0.49  # from its centre; just under half a cell, so it can pass a gap of one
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
def _drift(walls: np.ndarray, place: np.ndarray, velocity: np.ndarray) -> None:
    for axis in range(2):
        place[axis] += velocity[axis]
        left, right = int(place[0] - _CUBE_REACH), int(place[0] + _CUBE_REACH)
        top, bottom = int(place[1] - _CUBE_REACH), int(place[1] + _CUBE_REACH)
        if walls[top, left] or walls[top, right] or walls[bottom, left] or walls[bottom, right]:
            place[axis] -= velocity[axis]
            velocity[axis] = -velocity[axis]


@njit(cache=True, nogil=True)
def nearest_cubes(world: World) -> tuple[np.ndarray, np.ndarray]:
    """For each agent, which cube is nearest, and how far off."""
    nearest, distances = np.zeros(len(world.places), np.int64), np.full(len(world.places), np.inf)
    for agent, (x, y) in enumerate(world.places):
        for cube in range(world.counts[agent]):
            distance = math.hypot(world.cubes[agent, cube, 0] - x, world.cubes[agent, cube, 1] - y)
            if distance < distances[agent]:
                nearest[agent], distances[agent] = cube, distance
    return nearest, distances


@njit(cache=True, nogil=True)
def move(world: World, actions: np.ndarray, walked: np.ndarray) -> None:
    """Applies one action to each agent, and moves the cubes on, in place."""
    places, headings = world.places, world.headings
    for agent, action in enumerate(actions):
        walls = world.walls[world.levels[agent]]
        for cube in range(world.counts[agent]):
            _drift(walls, world.cubes[agent, cube], world.velocities[agent, cube])
        if action >= LEFT:
            headings[agent] += TURN if action == RIGHT else -TURN
            continue
        stride = (STRIDE if action == FORWARD else -STRIDE) / _SUBSTEPS
        x, y = places[agent]
        for _ in range(_SUBSTEPS):
            x, y = _push_out(walls, x + stride * math.sin(headings[agent]), y - stride * math.cos(headings[agent]))
        walked[agent] += math.hypot(x - places[agent, 0], y - places[agent, 1])
        places[agent, 0], places[agent, 1] = x, y
