"""Deep Q-learning, with optional double Q, dueling and n-step returns."""

import copy
import math
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from avrl.algorithms.experience import Segment, as_tensor, as_tensors, percept_of
from avrl.algorithms.learner import Learner, Signal, scheduled
from avrl.algorithms.replay import Replay
from avrl.algorithms.settings import DQNSettings
from avrl.errors import UsageError
from avrl.networks.blueprint import Blueprint
from avrl.networks.q_network import QNetwork

_REFILL = 10_000  # rows that a resumed run collects first: a few correlated ones would undo what it has learned


class DQN(Learner):
    network: QNetwork
    settings: DQNSettings
    updates: Tensor

    def __init__(self, blueprint: Blueprint, settings: DQNSettings, extrinsic: Signal, seed: int) -> None:
        super().__init__(blueprint, settings, extrinsic, seed)
        if blueprint.actions.continuous:
            raise UsageError("av_dqn takes only discrete actions, and this game has continuous ones. Use av_ppo.")
        self.network = QNetwork(blueprint, settings.dueling, bool(self.sound_curiosity))
        self.target = copy.deepcopy(self.network).requires_grad_(False)
        if settings.optimizer == "adam":
            self.optimizer = torch.optim.Adam(self.network.parameters(), fused=True)
        else:
            self.optimizer = torch.optim.RMSprop(self.network.parameters(), alpha=0.9, eps=1e-6, foreach=True)
        self.register_buffer("updates", torch.zeros((), dtype=torch.int64))
        self.replay = Replay(settings.buffer_size)
        self._warm_up = max(settings.buffer_init_steps, settings.batch_size)  # decisions still to collect
        self._unspent = 0.0  # decisions that have had no gradient step yet

    @property
    def steps_wanted(self) -> int:
        return max(
            math.ceil(self._warm_up + self.settings.steps_per_update - self._unspent), not self.replay.transitions
        )

    def set_progress(self, progress: float, training: bool) -> None:
        settings = self.settings
        explored = progress / settings.exploration_fraction if settings.exploration_fraction else 1
        epsilon = scheduled("linear", settings.epsilon_start, settings.epsilon_end, explored)
        self.network.epsilon = epsilon if training else settings.epsilon_test

    def add(self, segment: Segment) -> None:
        super().add(segment)
        percept = percept_of(as_tensors(segment.rows, "cpu"))
        self.network.encoder.absorb(percept.inputs)
        bonuses = [self.loudness_rewards(percept).roll(-1).numpy(), self.sound_rewards(segment)]
        self.replay.add(segment, np.column_stack(bonuses))
        self._unspent += max(len(segment) - self._warm_up, 0)
        self._warm_up = max(self._warm_up - len(segment), 0)

    def _learn(self, progress: float) -> None:
        settings = self.settings
        self.stats["Policy/Epsilon"].append(self.network.epsilon)
        period = max(round(settings.target_update_steps / settings.steps_per_update), 1)
        updates, weights = int(self.updates), (self.reward_weight(), self.sound_weight(progress))
        while self._unspent >= settings.steps_per_update:
            self.descend(self._loss(*weights))
            self._unspent -= settings.steps_per_update
            updates += 1
            if updates % period == 0:
                self.warm_start()
        self.updates.fill_(updates)

    def _loss(self, reward_weight: float, sound_weight: float) -> Tensor:
        settings, network, device = self.settings, self.network, self.device
        paths = self.replay.sample(settings.batch_size, settings.n_steps, self.extrinsic.gamma, self.rng)
        first, last = as_tensors(paths.first, device), as_tensors(paths.last, device)
        with torch.no_grad():
            scores = _scores(self.target, last)
            best = network.best((_scores(network, last) if settings.double_q else scores).sum(dim=0), last["allowed"])
            game, loudness, sound = paths.rewards.T
            rewards = np.stack([game * reward_weight + loudness, sound * sound_weight])[: len(scores)]
            # Curiosity looks past an ending, or it would count a win as the loss of all that was left to discover.
            discounts = np.stack([paths.discounts * ~paths.ended, paths.discounts])[: len(scores)]
            targets = as_tensor(rewards, device) + as_tensor(discounts, device) * network.value_of(scores, best)
        loss = functional.smooth_l1_loss(network.value_of(_scores(network, first), first["action"]), targets)
        self.record({"Losses/Value Loss": loss, "Policy/Extrinsic Value Estimate": targets[0].mean()})
        return loss

    def warm_start(self) -> None:
        self.target.load_state_dict(self.network.state_dict())

    def restore(self, snapshot: dict[str, Any]) -> None:
        super().restore(snapshot)
        if self.updates:
            self._warm_up = max(self._warm_up, min(_REFILL, self.settings.buffer_size))


def _scores(network: QNetwork, columns: dict[str, Tensor]) -> Tensor:
    return network.scores_by_signal(network.features(percept_of(columns))[0])
