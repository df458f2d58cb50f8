"""PPO's buffer: segments laid end to end, so that the row after a decision is what it led to."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from avrl.algorithms.experience import Rows, RowStore, Segment

_SLACK = 1.5  # for each segment's last row, and segments that arrive together; pages never written cost no memory


class Rollout:
    def __init__(self, steps: int) -> None:
        self._store = RowStore(int(steps * _SLACK))
        self.clear()

    def clear(self) -> None:
        #: Of each segment only the rewards are kept here.
        self.segments: list[Segment] = []
        self.starts: list[int] = []
        self.steps = 0

    def add(self, segment: Segment) -> None:
        start = self.steps + len(self.segments)
        stop = start + len(segment) + 1
        if stop > self._store.capacity:
            self._store.grow(int(stop * _SLACK))
        self._store.write(slice(start, stop), segment.rows)
        self.segments.append(replace(segment, rows={"reward": segment.rows["reward"]}))
        self.starts.append(start)
        self.steps += len(segment)

    def rows(self) -> Rows:
        return self._store.read(slice(self.steps + len(self.segments)))

    def spans(self) -> Iterator[tuple[Segment, range]]:
        """Each segment with the rows of its decisions."""
        for segment, start in zip(self.segments, self.starts, strict=True):
            yield segment, range(start, start + len(segment))

    def advantages(
        self, rewards: np.ndarray, values: np.ndarray, gamma: float, lambd: float, ends: bool = True
    ) -> np.ndarray:
        """Generalised advantage estimates by row. Whatever has not ended bootstraps from its last row's value.

        So does an ending, unless the reward `ends` with it.
        """
        reward, value = rewards.tolist(), values.tolist()
        advantages = [0.0] * len(value)
        for segment, rows in self.spans():
            advantage, following = 0.0, 0.0 if ends and segment.ended else value[rows.stop]
            for row in reversed(rows):
                advantages[row] = advantage = reward[row] + gamma * (following + lambd * advantage) - value[row]
                following = value[row]
        return np.array(advantages, np.float32)

    def decisions(self) -> np.ndarray:
        return np.concatenate([np.arange(rows.start, rows.stop) for _, rows in self.spans()])

    def shuffled(self, batch_size: int, rng: np.random.Generator) -> np.ndarray:
        """[batches, rows]. A remainder is left out, as a batch of a new size would be compiled afresh."""
        size = min(batch_size, self.steps)
        return rng.permutation(self.decisions())[: self.steps // size * size].reshape(-1, size)

    def shuffled_runs(self, batch_size: int, length: int, rng: np.random.Generator) -> list[list[range]]:
        """Batches of about `batch_size` rows, made of runs of at most `length` consecutive decisions."""
        runs = [rows[start : start + length] for _, rows in self.spans() for start in range(0, len(rows), length)]
        batches = min(max(self.steps // batch_size, 1), len(runs))
        return [[runs[index] for index in batch] for batch in np.array_split(rng.permutation(len(runs)), batches)]
