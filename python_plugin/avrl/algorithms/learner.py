"""What PPO and DQN share: their settings, their rewards and their optimiser."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from avrl.algorithms.crew import Crew
from avrl.algorithms.experience import Columns, EpisodeTotals, Segment, onto, percept_of
from avrl.algorithms.gradients import Gradients
from avrl.algorithms.novelty import Novelty
from avrl.algorithms.settings import LearnerSettings
from avrl.algorithms.sound_curiosity import SoundCuriosity
from avrl.algorithms.vector_curiosity import VectorCuriosity
from avrl.errors import UsageError
from avrl.networks.agent import AgentNetwork, Percept
from avrl.networks.blueprint import Blueprint
from avrl.networks.custom import CustomEncoder
from avrl.networks.fusion import reads_levels, reads_vectors

_CHUNK, _GPU_CHUNK = 64, 512  # rows at a time; more would leave the CPU's cache


@dataclass(frozen=True)
class Signal:
    """One of ML-Agents' `reward_signals`."""

    gamma: float = 0.99
    strength: float = 1.0


class AddedSignal(nn.Module, ABC):
    """A reward signal with networks and an optimiser of its own."""

    #: Whether an ending is the end of this reward too.
    stops_at_endings: bool

    def __init__(self, signal: Signal) -> None:
        super().__init__()
        self.signal = signal

    @abstractmethod
    def rewards(self, columns: dict[str, Tensor]) -> Tensor:
        """By row of a new rollout, whose actions are as the game received them."""

    @abstractmethod
    def learn(self, rows: Tensor) -> dict[str, float]:
        """One gradient step on these rows of that rollout. Returns its figures."""


def scheduled(schedule: str, start: float, end: float, progress: float) -> float:
    return start + (end - start) * min(progress, 1) if schedule == "linear" else start


def not_finite(what: str) -> UsageError:
    return UsageError(
        f"{what} is not a finite number, so training stopped. The last good checkpoint is intact. "
        "Check the game for huge or NaN observations and rewards, or lower learning_rate."
    )


def require_finite(value: float, what: str) -> None:
    if not math.isfinite(value):
        raise not_finite(what)


def _novelty(blueprint: Blueprint, settings: LearnerSettings) -> Novelty | None:
    if settings.sound_curiosity and reads_levels(blueprint):
        return SoundCuriosity(settings.sound_curiosity)
    if settings.vector_curiosity and reads_vectors(blueprint):
        return VectorCuriosity(settings.vector_curiosity)
    return None


class Learner(nn.Module, ABC):
    """Takes segments and improves `network`. `progress` runs from 0 to 1 over the run."""

    network: AgentNetwork
    optimizer: torch.optim.Optimizer
    largest_return: Tensor
    crew = Crew()

    def __init__(self, blueprint: Blueprint, settings: LearnerSettings, extrinsic: Signal, seed: int) -> None:
        super().__init__()
        self.settings, self.extrinsic = settings, extrinsic
        self.novelty = _novelty(blueprint, settings)
        self.rng = np.random.default_rng(seed % 2**64)
        #: Under TensorBoard's names. The caller empties it.
        self.stats: dict[str, list[float]] = defaultdict(list)
        self.register_buffer("largest_return", torch.zeros(()))
        self._returns = EpisodeTotals()
        self._step_stats: dict[str, list[Tensor]] = defaultdict(list)

    @property
    def device(self) -> torch.device:
        return self.largest_return.device

    @property
    @abstractmethod
    def steps_wanted(self) -> int:
        """How many more decisions the next update waits for."""

    @abstractmethod
    def _learn(self, progress: float) -> None: ...

    @abstractmethod
    def _gather(self, shared: Columns, own: Columns) -> Columns:
        """A `Gather`."""

    @abstractmethod
    def _loss(self, batch: Columns) -> Columns:
        """A `LossFunction`, whose other figures go to TensorBoard."""

    def update(self, progress: float) -> None:
        share = scheduled(self.settings.learning_rate_schedule, 1, 0, progress)
        self.optimizer.param_groups[0]["lr"] = rate = self.settings.learning_rate * share
        self.stats["Policy/Learning Rate"].append(rate)
        self._learn(progress)
        # Read once an update, as each reading waits for the GPU.
        recorded, self._step_stats = self._step_stats, defaultdict(list)
        means = torch.stack([torch.stack(values).mean() for values in recorded.values()]).tolist() if recorded else []
        require_finite(sum(means), "The loss")
        for name, mean in zip(recorded, means, strict=True):
            self.stats[name].append(mean)

    def record(self, stats: dict[str, Tensor]) -> None:
        """Takes one gradient step's figures."""
        for name, value in stats.items():
            self._step_stats[name].append(value.detach())

    def add(self, segment: Segment) -> None:
        require_finite(segment.rewards.sum(), "A reward")
        if self.settings.scale_rewards:
            weights = self.extrinsic.gamma ** np.arange(len(segment), -1, -1)
            discounted = self._returns.add(segment, float(segment.rewards @ weights[1:]), carried=weights[0])
            self.largest_return.clamp_(min=max(abs(discounted), float(np.abs(segment.rewards).max())))

    def set_progress(self, progress: float, training: bool) -> None:
        """Sets what, in the way that agents act, depends on how far the run is."""

    def is_finite(self) -> bool:
        return all(tensor.isfinite().all() for tensor in self.state_dict().values())

    def snapshot(self) -> dict[str, Any]:
        """All that a resumed run needs, as tensors and plain values."""
        return {"weights": self.state_dict(), "optimizer": self.optimizer.state_dict()}

    def restore(self, snapshot: dict[str, Any]) -> None:
        self.load_state_dict(snapshot["weights"] | {"network.log_prior": self.network.log_prior})  # a setting
        # The groups hold settings, and those come from today's config.
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": snapshot["optimizer"]["state"]})

    def inheritable(self) -> dict[str, Tensor]:
        """What a new run may take from another: what was learned, but not its settings or its game's scale."""
        own = ("largest_return", "network.log_prior", "updates", "target.")
        return {name: value for name, value in self.state_dict().items() if not name.startswith(own)}

    def warm_start(self) -> None:
        """Called after a new run has taken its network's weights from another."""

    def loudness_rewards(self, percept: Percept) -> Tensor:
        """What arriving at each of these percepts earns."""
        gains = self.network.encoder.loudness_gain(percept.inputs)
        return self.settings.loudness_reward * gains + percept.state.new_zeros(len(percept.state))

    def novelty_rewards(self, segment: Segment) -> np.ndarray:
        if not self.novelty:
            return np.zeros_like(segment.rows["reward"])
        return self.novelty.rewards(segment, self.network.encoder)

    def novelty_weight(self, progress: float) -> float:
        if not self.novelty:
            return 0.0
        self.stats[f"Policy/{self.novelty.name} Weight"].append(weight := self.novelty.weight(progress))
        return weight

    def reward_weight(self) -> float:
        """What the game's rewards are multiplied by."""
        return self.extrinsic.strength / ((self.settings.scale_rewards and self.largest_return.item()) or 1.0)

    def percept_at(self, columns: Columns, rows: Tensor) -> Percept:
        inputs, state = percept_of(columns)
        *seen, remembered = (onto(self.device, column.index_select(0, rows)) for column in (*inputs, state))
        return Percept(seen, remembered)

    def evaluate(self, function: Callable[[Percept], Tensor], columns: Columns, rows: Tensor) -> Tensor:
        """Of these rows' percepts, without gradients."""

        @torch.no_grad()
        def of_chunk(chunk: Tensor) -> Tensor:
            return function(self.percept_at(columns, chunk))

        size = _CHUNK if self.device.type == "cpu" else _GPU_CHUNK
        # A batch of a new size would be compiled afresh.
        filled = torch.cat([rows, rows[:1].expand(-len(rows) % size)])
        return torch.cat(self.crew.map(of_chunk, filled.split(size)))[: len(rows)]

    def descend(self, shared: Columns, batch: Columns, parts: list[slice]) -> None:
        """One gradient step on `_loss`."""
        for stats in self._gradients.find(shared, batch, parts, self.crew):
            self.record(stats)
        norm = self._gradients.shorten(self.settings.max_grad_norm or math.inf)
        if norm.is_cpu:  # where asking costs nothing, no bad step is ever taken
            require_finite(norm.item(), "The loss")
        self.record({"Policy/Gradient Norm": norm})
        self.optimizer.step()

    @cached_property
    def _gradients(self) -> Gradients:
        is_fixed = self.network.lstm is None and not self.network.encoder.has(CustomEncoder)
        return Gradients(self._gather, self._loss, self, self.optimizer, is_fixed)
