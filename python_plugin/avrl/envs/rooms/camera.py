"""A ray caster that draws what a Unity camera would see of unlit walls and cubes."""

import math

import numpy as np
from numba import njit

from avrl.envs.geometry import cast_ray
from avrl.envs.rooms.world import World

FIELD_OF_VIEW = math.radians(60)  # vertical
EYE_HEIGHT = 0.5
WALL_HEIGHT = 2.0
TARGET_SIZE = 1.0

SKY = (135, 180, 230)
FLOOR = (70, 70, 70)
WALL = (190, 170, 150)
TARGET = (0, 200, 0)


@njit(cache=True, nogil=True)
def _cast_at_cube(x: float, y: float, dx: float, dy: float) -> float:
    """Like `cast_ray`, for the cube centred (x, y) from the eye; infinite for a miss."""
    near, far = 0.0, np.inf
    for centre, direction in ((x, dx), (y, dy)):
        inverse = 1 / (direction if direction != 0 else 1e-12)
        first, second = (centre - TARGET_SIZE / 2) * inverse, (centre + TARGET_SIZE / 2) * inverse
        near, far = max(near, min(first, second)), min(far, max(first, second))
    return near if near <= far else np.inf


@njit(cache=True, nogil=True)
def render(world: World, agents: np.ndarray, size: int) -> np.ndarray:
    """Returns uint8 [agents, 3, size, size]."""
    frames = np.empty((len(agents), 3, size, size), np.uint8)
    focal = size / 2 / math.tan(FIELD_OF_VIEW / 2)
    # For each column, the rows that the wall and the cube cover. Filling row by row from these vectorises.
    wall_top, wall_end = np.empty(size, np.int16), np.empty(size, np.int16)
    cube_top, cube_end = np.empty(size, np.int16), np.empty(size, np.int16)

    def row_at(height: float, depth: float) -> int:
        return int(min(max(size / 2 - (height - EYE_HEIGHT) * focal / max(depth, 1e-6) + 0.5, 0), size))

    for index, agent in enumerate(agents):
        walls, cubes = world.walls[world.levels[agent]], world.cubes[agent, : world.counts[agent]]
        x, y = world.places[agent]
        sine, cosine = math.sin(world.headings[agent]), math.cos(world.headings[agent])
        for column in range(size):
            rightward = (column + 0.5 - size / 2) / focal
            dx, dy = sine + rightward * cosine, rightward * sine - cosine
            wall = cast_ray(walls, x, y, dx, dy)
            wall_top[column], wall_end[column] = row_at(WALL_HEIGHT, wall), row_at(0.0, wall)
            cube = np.inf  # the eye is at half their height, so the nearest hides the rest
            for other in range(len(cubes)):
                cube = min(cube, _cast_at_cube(cubes[other, 0] - x, cubes[other, 1] - y, dx, dy))
            cube_top[column] = row_at(TARGET_SIZE, cube)
            cube_end[column] = row_at(0.0, cube) if cube < wall else 0
        for channel in range(3):
            sky, floor = np.uint8(SKY[channel]), np.uint8(FLOOR[channel])
            brick, green = np.uint8(WALL[channel]), np.uint8(TARGET[channel])
            for y_pixel in range(size):
                row, line = np.int16(y_pixel), frames[index, channel, y_pixel]
                for column in range(size):
                    colour = sky if row < wall_top[column] else brick
                    colour = colour if row < wall_end[column] else floor
                    line[column] = green if (row >= cube_top[column]) & (row < cube_end[column]) else colour
    return frames
