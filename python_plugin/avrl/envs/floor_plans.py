"""A seeded generator of layouts as large as `four_rooms`, for testing an agent where it has never been."""

import numpy as np

SIDE = 25
_NARROWEST = 3  # cells across a room or a corridor
_DOOR = 2  # cells


def generate_walls(rng: np.random.Generator) -> np.ndarray:
    """Either rooms that stand free in a hall, like `four_rooms`, or a hall that is divided, like `five_rooms`."""
    walls = np.ones((SIDE, SIDE), bool)
    walls[1:-1, 1:-1] = False
    if rng.random() < 0.5:
        _build_rooms(walls[1:-1, 1:-1], rng)
    else:
        _divide(walls, rng, depth=3)
    return walls


def _build_rooms(hall: np.ndarray, rng: np.random.Generator) -> None:
    """One in each quarter, with a door on any side and a corridor all round."""
    half = len(hall) // 2
    for top in (2, half + 1):
        for left in (2, half + 1):
            height, width = rng.integers(6, half - 2, 2)
            y, x = top + rng.integers(half - 2 - height), left + rng.integers(half - 2 - width)
            room = hall[y : y + height, x : x + width]
            room[:] = True
            room[1:-1, 1:-1] = False
            _open_door(np.rot90(room, rng.integers(4))[0], rng)


def _divide(room: np.ndarray, rng: np.random.Generator, depth: int) -> None:
    """`room` includes its walls. A new one crosses it the short way, and never ends in a doorway."""
    room = room if room.shape[0] >= room.shape[1] else room.T
    rows = [y for y in range(_NARROWEST + 1, len(room) - _NARROWEST - 1) if room[y, 0] and room[y, -1]]
    if not depth or not rows:
        return
    y = rng.choice(rows)
    room[y] = True
    _open_door(room[y], rng)
    for part in (room[: y + 1], room[y:]):
        _divide(part, rng, depth - 1)


def _open_door(wall: np.ndarray, rng: np.random.Generator) -> None:
    start = rng.integers(1, len(wall) - _DOOR)
    wall[start : start + _DOOR] = False
