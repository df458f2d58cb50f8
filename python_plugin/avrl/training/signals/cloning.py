"""Behavioural cloning: after each update, the policy is drawn towards the demonstrated actions."""

import numpy as np
import torch
from mlagents.trainers.settings import BehavioralCloningSettings

from avrl.algorithms.experience import Rows, as_tensors, percept_of
from avrl.algorithms.ppo import PPO


class Cloning:
    """ML-Agents' settings, with their meanings."""

    def __init__(self, learner: PPO, settings: BehavioralCloningSettings, max_steps: int, demos: Rows) -> None:
        self._learner, self._settings, self._max_steps, self._demos = learner, settings, max_steps, demos
        self._optimizer = torch.optim.Adam(learner.network.parameters(), fused=True)
        length = learner.network.blueprint.sequence_length
        episodes = np.split(np.arange(len(demos["done"])), np.flatnonzero(demos["done"]) + 1)
        self._runs = [
            episode[start : start + length] for episode in episodes for start in range(0, len(episode), length)
        ]

    def __call__(self, progress: float) -> None:
        learner, own, network = self._learner, self._settings, self._learner.network
        if (share := 1 - progress * self._max_steps / own.steps if own.steps else 1) <= 0:
            return
        self._optimizer.param_groups[0]["lr"] = learner.settings.learning_rate * own.strength * share
        size, count = own.batch_size or learner.settings.batch_size, len(self._demos["done"])
        for _ in range(own.num_epoch or learner.settings.num_epoch):
            batches = np.array_split(
                learner.rng.permutation(len(self._runs)), min(max(count // size, 1), len(self._runs))
            )
            for picks in batches[: own.samples_per_update // size or None]:
                runs = [self._runs[pick] for pick in picks]
                rows = np.concatenate(runs)
                batch = as_tensors({name: column[rows] for name, column in self._demos.items()}, learner.device)
                batch["action"][:, : network.actions.continuous] *= network.action_range
                percept, lengths = percept_of(batch), list(map(len, runs))
                features = network.sequence_features(percept, lengths) if network.lstm else network.features(percept)[0]
                loss = -network.judge(features, batch["allowed"], batch["action"])[0].mean()
                learner.record({"Losses/Pretraining Loss": loss})
                self._optimizer.zero_grad()
                loss.backward()
                self._optimizer.step()
