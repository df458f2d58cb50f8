"""Rays and routes on a grid of walls, in cells."""

import heapq
import math

import numpy as np
from numba import njit

Point = tuple[float, float]
EVERYWHERE = (-1.0, -1.0)


@njit(cache=True, nogil=True)
def cast_ray(walls: np.ndarray, x: float, y: float, dx: float, dy: float) -> float:
    """How many times (dx, dy) fits between (x, y) and the first wall, or from inside a wall, the first floor."""
    column, row = int(x), int(y)
    inside = walls[row, column]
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
        if walls[row, column] != inside:
            return reached


@njit(cache=True, nogil=True)
def count_walls(walls: np.ndarray, x: float, y: float, dx: float, dy: float) -> int:
    """How many times the line from (x, y) to (x + dx, y + dy), both on the floor, enters a wall."""
    count, along = 0, 0.0
    while along < 1:
        here_x, here_y = x + along * dx, y + along * dy
        count += walls[int(here_y), int(here_x)]
        along += cast_ray(walls, here_x, here_y, dx, dy) + 1e-9
    return count


@njit(cache=True)
def route_tree(walls: np.ndarray, start: Point, goal: Point) -> np.ndarray:
    """[rows, columns, 3]: the length of the shortest open route from `start` to each cell, and its last bend's x and y.

    Routes bend only at cell centres (Theta*), and are about 2% long on average. The search stops at `goal`.
    """
    tree = np.full((*walls.shape, 3), np.inf)
    tree[int(start[1]), int(start[0])] = 0.0, start[0], start[1]
    frontier = [(0.0, 0.0, start, start)]  # estimate of the whole, length so far, cell, last bend
    while frontier:
        _, length, (x, y), bend = heapq.heappop(frontier)
        if int(x) == int(goal[0]) and int(y) == int(goal[1]):
            break
        if length > tree[int(y), int(x), 0]:
            continue
        for to_x, to_y in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
            if walls[int(to_y), int(to_x)]:
                continue
            via = bend if cast_ray(walls, bend[0], bend[1], to_x - bend[0], to_y - bend[1]) >= 1 else (x, y)
            total = tree[int(via[1]), int(via[0]), 0] + math.hypot(to_x - via[0], to_y - via[1])
            if total < tree[int(to_y), int(to_x), 0] - 1e-9:
                tree[int(to_y), int(to_x)] = total, via[0], via[1]
                rest = 0.0 if goal == EVERYWHERE else math.hypot(goal[0] - to_x, goal[1] - to_y)
                heapq.heappush(frontier, (total + rest, total, (to_x, to_y), via))
    return tree


@njit(cache=True)
def shortest_route(walls: np.ndarray, start: Point, goal: Point) -> tuple[float, np.ndarray]:
    """Its length, infinite if there is none, and the heading of each leg: radians clockwise from up the page."""
    tree = route_tree(walls, start, goal)
    x, y = int(goal[0]) + start[0] % 1, int(goal[1]) + start[1] % 1
    length, headings = tree[int(y), int(x), 0], []
    while 0 < tree[int(y), int(x), 0] < np.inf:
        _, from_x, from_y = tree[int(y), int(x)]
        headings.append(math.atan2(x - from_x, from_y - y))
        x, y = from_x, from_y
    return length, np.array(headings[::-1])
