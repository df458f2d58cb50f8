"""Deep Q-learning, with optional double Q, dueling and n-step returns."""

import copy
import math
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from avrl.algorithms.experience import Columns, Segment, as_tensors, percept_columns, percept_of
from avrl.algorithms.gradients import LOSS
from avrl.algorithms.learner import Learner, Signal, scheduled
from avrl.algorithms.replay import Replay, Transitions
from avrl.algorithms.settings import DQNSettings
from avrl.errors import UsageError
from avrl.networks.agent import Percept
from avrl.networks.blueprint import Blueprint
from avrl.networks.q_network import QNetwork

_MOST_AT_ONCE = 256  # gradient steps whose transitions are drawn together
_REFILL = 10_000  # rows that a resumed run collects first: a few correlated ones would undo what it has learned


class DQN(Learner):
    network: QNetwork
    settings: DQNSettings
    updates: Tensor

    def __init__(self, blueprint: Blueprint, settings: DQNSettings, extrinsic: Signal, seed: int) -> None:
        super().__init__(blueprint, settings, extrinsic, seed)
        if blueprint.actions.continuous:
            raise UsageError("av_dqn takes only discrete actions, and this game has continuous ones. Use av_ppo.")
        self.network = QNetwork(blueprint, settings.dueling, bool(self.novelty))
        self.target = copy.deepcopy(self.network).requires_grad_(False)
        if settings.optimizer == "adam":
            self.optimizer = torch.optim.Adam(self.network.parameters(), fused=True)
        else:
            self.optimizer = torch.optim.RMSprop(self.network.parameters(), alpha=0.9, eps=1e-6, foreach=True)
        self.register_buffer("updates", torch.zeros((), dtype=torch.int64))
        self.replay = Replay(settings.buffer_size)
        # What the target network makes of each row of the replay holds until that network is next replaced.
        self._target_scores = np.zeros((settings.buffer_size, 1 + bool(self.novelty), blueprint.actions.choices), "f4")
        self._is_scored = np.zeros(settings.buffer_size, bool)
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
        bonuses = [self.loudness_rewards(percept).roll(-1).numpy(), self.novelty_rewards(segment)]
        self._is_scored[self.replay.add(segment, np.column_stack(bonuses))] = False
        self._unspent += max(len(segment) - self._warm_up, 0)
        self._warm_up = max(self._warm_up - len(segment), 0)

    def _learn(self, progress: float) -> None:
        settings = self.settings
        self.stats["Policy/Epsilon"].append(self.network.epsilon)
        period = max(round(settings.target_update_steps / settings.steps_per_update), 1)
        updates, weights = int(self.updates), (self.reward_weight(), self.novelty_weight(progress))
        size, gamma = settings.batch_size, self.extrinsic.gamma
        columns = as_tensors(self.replay.columns, "cpu")
        while due := min(int(self._unspent / settings.steps_per_update), period - updates % period, _MOST_AT_ONCE):
            paths = self.replay.sample(due * size, settings.n_steps, gamma, self.rng)
            lessons = self._lessons(paths, columns, *weights)
            for start in range(0, due * size, size):
                batch = {name: column[start : start + size] for name, column in lessons.items()}
                self.descend(columns, batch, self.crew.split(size, learns=True))
            self._unspent -= due * settings.steps_per_update
            if (updates := updates + due) % period == 0:
                self.warm_start()
        self.updates.fill_(updates)

    def _lessons(self, paths: Transitions, columns: Columns, reward_weight: float, novelty_weight: float) -> Columns:
        """All that several gradient steps need and that none of them changes, on the device. Signals come second."""
        if len(new := np.unique(paths.last[~self._is_scored[paths.last]])):
            scores = self.evaluate(partial(_scores, self.target), columns, torch.from_numpy(new))
            self._target_scores[new], self._is_scored[new] = scores.cpu().numpy(), True
        (game, loudness, novelty), signals = paths.rewards.T, self._target_scores.shape[1]
        # Curiosity looks past an ending, or it would count a win as the loss of all that was left to discover.
        rows = {
            "reward": np.column_stack([game * reward_weight + loudness, novelty * novelty_weight])[:, :signals],
            "discount": np.column_stack([paths.discounts * ~paths.ended, paths.discounts])[:, :signals],
            "next_scores": self._target_scores[paths.last],
            "next_allowed": self.replay.columns["allowed"][paths.last],
            "action": self.replay.columns["action"][paths.first],
        }
        return as_tensors(rows, self.device) | as_tensors({"first": paths.first, "last": paths.last}, "cpu")

    def _gather(self, shared: Columns, own: Columns) -> Columns:
        batch = {name: column for name, column in own.items() if name not in ("first", "last")}
        if self.settings.double_q:
            batch |= percept_columns(self.percept_at(shared, own["last"]), "next_")
        return batch | percept_columns(self.percept_at(shared, own["first"]))

    def _loss(self, batch: Columns) -> Columns:
        network = self.network
        with torch.no_grad():
            scores = batch["next_scores"]
            judged = _scores(network, percept_of(batch, "next_")) if self.settings.double_q else scores
            best = network.best(judged.sum(dim=1), batch["next_allowed"])
            targets = batch["reward"] + batch["discount"] * network.value_of(scores, best)
        values = network.value_of(_scores(network, percept_of(batch)), batch["action"])
        loss = functional.smooth_l1_loss(values, targets)
        return {LOSS: loss, "Losses/Value Loss": loss, "Policy/Extrinsic Value Estimate": targets[:, 0].mean()}

    def warm_start(self) -> None:
        self.target.load_state_dict(self.network.state_dict())
        self._is_scored[:] = False

    def restore(self, snapshot: dict[str, Any]) -> None:
        was_rmsprop = any("square_avg" in moments for moments in snapshot["optimizer"]["state"].values())
        has_changed = was_rmsprop != (self.settings.optimizer == "rmsprop")
        super().restore(snapshot | {"optimizer": {"state": {}}} if has_changed else snapshot)
        if self.updates:
            self._warm_up = max(self._warm_up, min(_REFILL, self.settings.buffer_size))


def _scores(network: QNetwork, percept: Percept) -> Tensor:
    return network.scores_by_signal(network.features(percept)[0])
