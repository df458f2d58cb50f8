"""What can be known to fail before the first step: too little memory, or a broken exporter."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch

from avrl.algorithms.settings import DQNSettings, PPOSettings
from avrl.errors import UsageError
from avrl.memory import require_memory, room
from avrl.networks.actor_critic import ActorCritic
from avrl.networks.agent import AgentNetwork
from avrl.networks.blueprint import Blueprint
from avrl.networks.export import to_onnx

_BOOKKEEPING = 64  # bytes a decision, for its action, reward and links
_WEIGHT_COST = 48  # bytes: itself, its gradient and moments, and the copies that saving and exporting make
_LARGEST_MODEL = 2**31  # bytes that an ONNX file can hold


def require_room(blueprint: Blueprint, settings: PPOSettings | DQNSettings) -> None:
    with torch.device("meta"):  # tensors with a size, but no values
        network = ActorCritic(blueprint, 1, shared_body=False)
        examples = [torch.zeros(1, *s.shape, dtype=torch.uint8 if s.is_camera else None) for s in blueprint.sensors]
        percept, _ = network.perceive(examples, torch.zeros(1, network.memory_size))
    weights, cure = sum(map(torch.numel, network.parameters())), "Lower hidden_units, or use smaller observations."
    require_memory(weights * _WEIGHT_COST, f"The network's {weights:,} weights", cure)
    if weights * 4 > _LARGEST_MODEL:
        raise UsageError(f"The network's {weights:,} weights are more than a model's file can hold. {cure}")
    row, size = sum(tensor.nbytes for tensor in [*percept.inputs, percept.state]) + _BOOKKEEPING, settings.buffer_size
    cure = f"Set it under {int(room() / row):,}, or use smaller observations."
    require_memory(row * size, f"buffer_size: {size:,} decisions of {row:,} bytes", cure)


def require_export(network: AgentNetwork) -> bytes:
    with exporting(network.blueprint.choices.custom_encoders.values()):
        return to_onnx(network, False, {})


@contextmanager
def exporting(custom_encoders: Iterable[str] = ()) -> Iterator[None]:
    try:
        with _without_output():  # as it fails, torch's C++ prints the whole graph
            yield
    except Exception as error:  # the exporter's errors share no narrower base
        own = ", ".join(custom_encoders)
        cure = f"Use only operators of ONNX opset 9 in {own}." if own else "Install torch 2.6 to 2.8 and onnx 1.15."
        reason = f"{type(error).__name__}: {error}".splitlines()[0][:300]
        raise UsageError(f"The network cannot be exported, so it could never be saved ({reason}). {cure}") from error


@contextmanager
def _without_output() -> Iterator[None]:
    kept = os.dup(1)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)
