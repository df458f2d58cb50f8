"""Random network distillation: a reward for what one of ML-Agents' networks cannot yet predict of another."""

import torch
from mlagents.trainers.settings import RNDSettings
from mlagents.trainers.torch_entities.components.reward_providers.rnd_reward_provider import RNDRewardProvider
from torch import Tensor, nn

from avrl.algorithms.learner import AddedSignal, Signal
from avrl.networks.blueprint import Blueprint
from avrl.training.signals.fixed import FixedView


class Rnd(AddedSignal):
    stops_at_endings = False

    def __init__(self, settings: RNDSettings, blueprint: Blueprint) -> None:
        super().__init__(Signal(settings.gamma, settings.strength))
        self.view = FixedView(blueprint)
        self._provider = RNDRewardProvider(self.view.spec, settings)
        self.networks = nn.ModuleList(self._provider.get_modules().values())

    def rewards(self, columns: dict[str, Tensor]) -> Tensor:
        self._played = self.view.features(columns), columns["action"], columns["done"]
        return self.signal.strength * torch.tensor(self._provider.evaluate(self.view.buffer(*self._played)))

    def learn(self, rows: Tensor) -> dict[str, float]:
        return self._provider.update(self.view.buffer(*(column[rows] for column in self._played)))
