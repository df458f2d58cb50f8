"""Small pieces that several networks use."""

import math
from typing import TypeVar

import torch
from torch import Tensor, nn

from avrl.networks.blueprint import Actions

Layer = TypeVar("Layer", nn.Linear, nn.Conv1d, nn.Conv2d)
_GOAL_CODE = 8


class SensorEncoder(nn.Module):
    """Reads one sensor in two stages. `prepare` learns nothing and runs once a decision; training stores its result."""

    size: int  # of what `forward` returns for each agent
    memory_size = 0

    def prepare(self, observation: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """The input for `forward`, and the next decision's memory. An episode starts with a memory of zeros."""
        return observation, memory

    def absorb(self, inputs: Tensor) -> None:
        """Adds prepared inputs to the encoder's running statistics, if it keeps any."""


def orthogonal(layer: Layer, gain: float = math.sqrt(2)) -> Layer:
    nn.init.orthogonal_(layer.weight, gain)
    assert layer.bias is not None
    nn.init.zeros_(layer.bias)
    return layer


def dense(inputs: int, units: int, layers: int = 1, normalises: bool = False) -> nn.Sequential:
    stack = nn.Sequential()
    for layer in range(layers):
        linear = orthogonal(nn.Linear(units if layer else inputs, units))
        stack.extend([linear, *[nn.LayerNorm(units)] * normalises, nn.SiLU()])
    return stack


def averages(values: int, runs: int) -> Tensor:
    """[runs, values]: each row averages one run of consecutive values."""
    runs = min(runs, values)
    members = nn.functional.one_hot(torch.arange(values) * runs // values, runs).T.float()
    return members / members.sum(dim=1, keepdim=True)


class Body(nn.Module):
    """Dense layers. If some input columns are goals, they generate the weights of one more layer."""

    goal_columns: Tensor

    def __init__(self, inputs: int, units: int, layers: int, goal_columns: list[int], normalises: bool) -> None:
        super().__init__()
        self.layers = dense(inputs, units, layers, normalises)
        self.has_goals = bool(goal_columns)
        self.register_buffer("goal_columns", torch.tensor(goal_columns, dtype=torch.int64), persistent=False)
        if goal_columns:
            self.goal_code = nn.Sequential(orthogonal(nn.Linear(len(goal_columns), _GOAL_CODE)), nn.Softmax(dim=1))
            self.conditioned = dense(_GOAL_CODE * units, units)

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.layers(features)
        if not self.has_goals:
            return hidden
        code = self.goal_code(features.index_select(1, self.goal_columns))
        return self.conditioned((code.unsqueeze(2) * hidden.unsqueeze(1)).flatten(1))


def one_hot(actions: Tensor, spec: Actions) -> Tensor:
    """[batch, continuous + choices]: continuous values as they are, and each branch as a one-hot."""
    parts = [actions[:, : spec.continuous]] if spec.continuous else []
    for column, size in enumerate(spec.branches, spec.continuous):
        indices = torch.arange(size, dtype=actions.dtype, device=actions.device)
        parts.append(torch.relu(1 - (actions[:, column : column + 1] - indices).abs()))  # opset 9 has no float Equal
    return torch.cat(parts, dim=1)


def masked(scores: Tensor, allowed: Tensor) -> Tensor:
    """Sends the scores where `allowed` is 0 so low that neither softmax nor argmax picks them."""
    return scores + (allowed - 1) * 1e9
