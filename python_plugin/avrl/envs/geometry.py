"""Rays and routes on a grid of walls, in cells."""

import heapq
import math

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def cast_ray(walls: np.ndarray, x: float, y: float, dx: float, dy: float) -> float:
    """How many times (dx, dy) fits between (x, y) and the first wall."""
    column, row = int(x), int(y)
    stride_x, stride_y = 1 / max(abs(dx), 1e-12), 1 / max(abs(dy), 1e-12)
    next_x = (column + 1 - x if dx >= 0 else x - column) * stride_x
    next_y = (row + 1 - y if dy >= 0 else y - row) * stride_y
    while True:
        reached = min(next_x, next_y)
        if next_x < next_y:
            column += 1 if dx >= 0 else -1
            next_x += stride_x
        else:
            row += 1 if dy >= 0 else -1
            next_y += stride_y
        if walls[row, column]:
            return reached


@njit(cache=True)
def shortest_route(walls: np.ndarray, start: tuple[float, float], goal: tuple[float, float]) -> float:
    """The shortest open route that bends only at cell centres (Theta*), about 2% long on average."""
    cost = np.full(walls.shape, np.inf)
    cost[int(start[1]), int(start[0])] = 0.0
    frontier = [(0.0, 0.0, start, start)]  # estimate of the whole, length so far, cell, last bend
    while frontier:
        _, length, (x, y), bend = heapq.heappop(frontier)
        if int(x) == int(goal[0]) and int(y) == int(goal[1]):
            return length
        if length > cost[int(y), int(x)]:
            continue
        for to_x, to_y in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
            if walls[int(to_y), int(to_x)]:
                continue
            via = bend if cast_ray(walls, bend[0], bend[1], to_x - bend[0], to_y - bend[1]) >= 1 else (x, y)
            total = cost[int(via[1]), int(via[0])] + math.hypot(to_x - via[0], to_y - via[1])
            if total < cost[int(to_y), int(to_x)] - 1e-9:
                cost[int(to_y), int(to_x)] = total
                heapq.heappush(frontier, (total + math.hypot(goal[0] - to_x, goal[1] - to_y), total, (to_x, to_y), via))
    return np.inf
