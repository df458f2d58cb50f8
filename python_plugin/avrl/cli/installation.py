"""`avrl check`: whether the installation works."""

import platform
from collections.abc import Callable
from importlib.metadata import requires, version

import numpy as np
from packaging.requirements import Requirement

from avrl.errors import UsageError


def check_installation() -> bool:
    """Prints a line for each part. Each imports what it needs, so that one broken library is one line."""
    checks: dict[str, Callable[[], str]] = {
        "Versions": _versions,
        "Plugin": _plugin,
        "Export": _export,
        "Device": _device,
        "OpenAL": _openal,
    }
    passed = True
    for name, check in checks.items():
        try:
            print(f"ok    {name:10}{check()}", flush=True)
        except Exception as error:
            print(f"FAIL  {name:10}{error if isinstance(error, UsageError) else repr(error)}", flush=True)
            passed = False
    return passed


def _versions() -> str:
    needs = [need for need in map(Requirement, requires("avrl") or []) if not need.marker]
    if wrong := [f"{need.name} is {version(need.name)}" for need in needs if not _is_met(need)]:
        fix = " ".join(f'"{need}"' for need in needs if not _is_met(need))
        raise UsageError(f"{', '.join(wrong)}. Run: pip install {fix}")
    shown = ", ".join(f"{name} {version(name)}" for name in ("avrl", "mlagents", "torch", "vizdoom"))
    return f"{shown}, Python {platform.python_version()}"


def _is_met(need: Requirement) -> bool:
    return need.specifier.contains(version(need.name), prereleases=True)


def _plugin() -> str:
    from mlagents.plugins.trainer_type import register_trainer_plugins

    from avrl.algorithms.settings import SETTINGS, TWINS

    if not (SETTINGS | TWINS).keys() <= register_trainer_plugins()[0].keys():
        raise UsageError("ML-Agents does not find avrl's trainers. Install avrl again, in this environment.")
    return f"mlagents-learn has {', '.join(SETTINGS | TWINS)}"


def _export() -> str:
    import onnxruntime

    from avrl.audio.format import AudioFormat
    from avrl.networks.actor_critic import ActorCritic
    from avrl.networks.blueprint import Actions, Blueprint, NetworkChoices, Sensor
    from avrl.training.preflight import require_export

    sensors = Sensor("Ears", (100,), AudioFormat()), Sensor("Eyes", (3, 24, 24))
    model = require_export(ActorCritic(Blueprint(sensors, Actions(0, (2,)), NetworkChoices()), 1, True))
    session = onnxruntime.InferenceSession(model)
    session.run(None, {given.name: np.ones((1, *given.shape[1:]), np.float32) for given in session.get_inputs()})
    return "a network exports to ONNX, and runs"


def _device() -> str:
    import torch

    from avrl.envs.doom.cores import usable_cores
    from avrl.networks.cameras import cpu_has_bf16

    gpu = torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU"
    return f"{len(usable_cores())} cores {'with' if cpu_has_bf16() else 'without'} bf16, and {gpu}"


def _openal() -> str:
    from avrl import make

    make("doom", 1).close()  # it listens for a sound as it starts
    return "the Doom engine is audible"
