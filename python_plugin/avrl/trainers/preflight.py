"""What can be known to fail before the first step: a busy port, too little memory, a broken exporter."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
import torch
from mlagents.trainers.settings import RunOptions
from mlagents_envs.environment import UnityEnvironment

from avrl.envs.unity import require_free_port
from avrl.errors import UsageError
from avrl.networks.agent import AgentNetwork
from avrl.networks.blueprint import Blueprint
from avrl.networks.export import to_onnx
from avrl.networks.fusion import FusionEncoder
from avrl.schema import Checker

_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
_BOOKKEEPING = 64  # bytes a decision, for its action, reward and links
_PROCESS = 700e6  # bytes that torch and the game take


def check_ports(options: RunOptions, checker: Checker) -> None:
    game = options.env_settings
    first = game.base_port if game.env_path else UnityEnvironment.DEFAULT_EDITOR_PORT
    for port in range(first, first + game.num_envs):
        with checker.noting():
            require_free_port(port)


def require_memory(blueprint: Blueprint, buffer_size: int) -> None:
    with torch.random.fork_rng(devices=[]):
        encoder = FusionEncoder(blueprint)
    examples = [torch.zeros(1, *s.shape, dtype=torch.uint8 if s.is_camera else None) for s in blueprint.sensors]
    inputs, _ = encoder.prepare(examples, torch.zeros(1, encoder.memory_size))
    row = sum(tensor.nbytes for tensor in inputs) + 4 * blueprint.memory_size + _BOOKKEEPING
    limits = [
        int(text) for path in _CONTAINER_LIMITS if path.is_file() and (text := path.read_text().strip()).isdigit()
    ]
    room = min([psutil.virtual_memory().total, *limits]) - _PROCESS
    if row * buffer_size > room:
        raise UsageError(
            f"buffer_size: {buffer_size:,} decisions of {row:,} bytes need {row * buffer_size / 1e9:,.1f} GB, and this "
            f"machine has room for {room / 1e9:.1f} GB. Set it under {int(room / row):,}, or use a smaller camera."
        )


def require_export(network: AgentNetwork) -> bytes:
    try:
        with _without_output():  # as it fails, torch's C++ prints the whole graph
            return to_onnx(network, False, {})
    except Exception as error:  # the exporter's errors share no narrower base
        own = ", ".join(network.blueprint.choices.custom_encoders.values())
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
