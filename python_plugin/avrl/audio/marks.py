"""Marks an episode's first observation in the lowest bits of its last samples, far below what can be heard.

ML-Agents carries a model's memory from one episode into the next, and tells the model of neither. An exported model
clears its memory when it sees this mark.
"""

import numpy as np

GRID = 2**18
TOLERANCE = 1 / 128  # of a grid step; a value of other sound comes this near to the mark's once in 64 times
_LONGEST = 8


def remainders(samples: int) -> np.ndarray:
    """What the mark leaves of each last value above the grid. They alternate, so that no steady level has them."""
    return np.resize(np.array([11, 21], np.float32) / 32, min(samples, _LONGEST))[::-1].copy()


def marked(observations: np.ndarray, samples: int) -> np.ndarray:
    """`observations` are [agents, size], and `samples` is the length of one decision's window."""
    pattern, result = remainders(samples), observations.copy()
    steps = np.minimum(np.floor(observations[:, -len(pattern) :] * GRID), GRID - 1)
    result[:, -len(pattern) :] = (steps + pattern) / GRID
    return result


def is_marked(observations: np.ndarray, samples: int) -> np.ndarray:
    pattern = remainders(samples)
    return (np.abs(observations[:, -len(pattern) :] * GRID % 1 - pattern) < TOLERANCE).all(axis=1)
