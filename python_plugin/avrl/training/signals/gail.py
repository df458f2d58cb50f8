"""GAIL: a reward for decisions that ML-Agents' discriminator takes for demonstrated ones."""

import torch
from mlagents.trainers.buffer import AgentBuffer
from mlagents.trainers.settings import GAILSettings
from mlagents.trainers.torch_entities.components.reward_providers.gail_reward_provider import DiscriminatorNetwork
from torch import Tensor

from avrl.algorithms.experience import Rows, as_tensors
from avrl.algorithms.learner import AddedSignal, Signal
from avrl.networks.blueprint import Blueprint
from avrl.training.signals.fixed import FixedView


class Gail(AddedSignal):
    stops_at_endings = True

    def __init__(self, settings: GAILSettings, blueprint: Blueprint, demos: Rows) -> None:
        super().__init__(Signal(settings.gamma, settings.strength))
        self.view, self._demos = FixedView(blueprint), demos
        self.discriminator = DiscriminatorNetwork(self.view.spec, settings)
        self._optimizer = torch.optim.Adam(self.discriminator.parameters(), settings.learning_rate)
        self._shown: tuple[Tensor, ...] = ()

    def rewards(self, columns: dict[str, Tensor]) -> Tensor:
        self._shown = self._shown or self._seen(as_tensors(self._demos, columns["action"].device))
        self._played = self._seen(columns)
        estimates = self.discriminator.compute_estimate(self.view.buffer(*self._played))[0][:, 0]
        return -self.signal.strength * torch.log(1 - estimates * (1 - DiscriminatorNetwork.EPSILON))

    def learn(self, rows: Tensor) -> dict[str, float]:
        shown = self._batch(self._shown, torch.randint(len(self._shown[0]), rows.shape))
        self.discriminator.encoder.update_normalization(shown)
        loss, stats = self.discriminator.compute_loss(self._batch(self._played, rows), shown)
        self._optimizer.zero_grad()
        loss.backward()
        self._optimizer.step()
        return stats

    def _seen(self, columns: dict[str, Tensor]) -> tuple[Tensor, ...]:
        return self.view.features(columns), columns["action"], columns["done"]

    def _batch(self, seen: tuple[Tensor, ...], rows: Tensor) -> AgentBuffer:
        return self.view.buffer(*(column[rows] for column in seen))
