"""A reward for what is new to an episode, which teaches an agent to move until the game rewards it."""

from abc import ABC, abstractmethod

import numpy as np
from torch import Tensor

from avrl.algorithms.experience import Segment, as_tensors, percept_of
from avrl.networks.fusion import FusionEncoder

_RECENT = 4096  # decisions over which the game's feedback is followed


class Novelty(ABC):
    name: str  # in TensorBoard
    enough_feedback: float  # rewards or endings a decision, at which a game teaches by itself
    value_fades: bool  # whether PPO's critic heeds it less as its weight falls

    def __init__(self, strength: float) -> None:
        self._strength, self._feedback, self._decisions = strength, 0.0, 0

    @abstractmethod
    def _earnings(self, segment: Segment, inputs: list[Tensor], encoder: FusionEncoder) -> np.ndarray:
        """By decision, at a strength of 1."""

    def weight(self, progress: float) -> float:
        """It fades over the run, and gives way as the game's own rewards become frequent."""
        return max(1 - progress, 0) * max(1 - self._feedback / self.enough_feedback, 0)

    def rewards(self, segment: Segment, encoder: FusionEncoder) -> np.ndarray:
        """By row, before they are weighted. An episode's segments must come in order."""
        self._follow_feedback(segment)
        earnings = self._earnings(segment, percept_of(as_tensors(segment.rows, "cpu")).inputs, encoder)
        return self._strength * np.append(earnings, 0).astype(np.float32)

    def _follow_feedback(self, segment: Segment) -> None:
        """A cost that every decision bears is no feedback."""
        events = max(np.count_nonzero(segment.rewards > np.median(segment.rewards)), segment.ended)
        self._decisions = min(self._decisions, _RECENT) + len(segment)
        self._feedback += (events - self._feedback * len(segment)) / self._decisions
