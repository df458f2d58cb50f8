"""Brings a checkpoint of format 1 up to date, so that its network acts as it did."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from avrl.algorithms.learner import Learner
from avrl.networks.agent import AgentNetwork
from avrl.networks.cameras import GREY, ConvolutionalEncoder
from avrl.networks.vectors import SetEncoder

_ACTION_RANGE = 3.0  # as in ML-Agents


def from_format_1(checkpoint: dict[str, Any], learner: Learner) -> dict[str, Any]:
    """What was constant then is stored now, and inputs that a layer has gained start with weights of zero."""
    weights, grids = dict(checkpoint["weights"]), {}
    for name, module in learner.named_modules():
        if isinstance(module, AgentNetwork):
            weights[f"{name}.action_range"] = torch.tensor(_ACTION_RANGE)
        elif isinstance(module, ConvolutionalEncoder) and f"{name}.dense.weight" in weights:
            weights[f"{name}.centre"] = torch.full(module.centre.shape, float(GREY))
            weights[f"{name}.is_centred"] = torch.tensor(True)
            blank = torch.zeros(1, *module.shape, device=learner.device)
            grids[f"{name}.dense.weight"] = [module.maps(each).shape[1:] for each in (blank, module.extended(blank))]
        elif isinstance(module, SetEncoder):
            grids[f"{name}.embed.0.weight"] = [
                torch.Size([size]) for size in (module.width, module.width + module.context)
            ]
    # The optimiser numbers the network's parameters first, and format 2 added none.
    numbers = {name: number for number, (name, _) in enumerate(learner.network.named_parameters("network"))}
    state = dict(checkpoint["optimizer"]["state"])
    for name, (old, new) in grids.items():
        if name in weights and weights[name].shape[1:] == (old.numel(),):
            shape, weights[name] = weights[name].shape, _widened(weights[name], old, new)
            if moments := state.get(numbers.get(name)):
                state[numbers[name]] = {k: _widened(v, old, new) if v.shape == shape else v for k, v in moments.items()}
    return checkpoint | {"weights": weights, "optimizer": {"state": state}}


def _widened(weight: Tensor, old: torch.Size, new: torch.Size) -> Tensor:
    """`weight` is [outputs, inputs]. Its inputs lay in a grid of the shape `old`, which has grown at its far ends."""
    growth = [amount for before, now in zip(old[::-1], new[::-1], strict=True) for amount in (0, now - before)]
    return functional.pad(weight.reshape(-1, *old), growth).flatten(1)
