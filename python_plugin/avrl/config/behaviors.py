"""A behaviour's settings, as ML-Agents' `TrainerSettings`: how they are made from a config, and which cannot work."""

import difflib
import logging
from collections.abc import Collection, Mapping
from typing import Any

import cattr
from mlagents.trainers.settings import (
    NetworkSettings,
    TrainerSettings,
    check_and_structure,
    check_hyperparam_schedules,
    strict_to_cls,
)

from avrl.algorithms.settings import SETTINGS, TWINS, DQNSettings
from avrl.config.checker import hyperparameters_of, trainer_type
from avrl.config.files import merged
from avrl.errors import UsageError

_log = logging.getLogger(__name__)


def is_ours(settings: TrainerSettings | None) -> bool:
    return settings is not None and settings.trainer_type in SETTINGS


def hears(settings: TrainerSettings) -> bool:
    return settings.trainer_type in SETTINGS | TWINS


def settings_from(entry: Mapping[str, Any], defaults: TrainerSettings | None) -> TrainerSettings:
    """As ML-Agents makes them, but without the global in which it keeps `default_settings`."""
    base = cattr.unstructure(defaults) if defaults else {}
    kind = trainer_type(entry, trainer_type(base))
    if kind != trainer_type(base):
        base.pop("hyperparameters", None)
    values = merged(base, entry)
    own = check_hyperparam_schedules(dict(values.pop("hyperparameters", {})), TWINS.get(kind, kind))
    for name, signal in values.get("reward_signals", {}).items():  # ML-Agents warns of an empty encoding_size too
        values["reward_signals"] = values["reward_signals"] | {name: {k: v for k, v in signal.items() if v is not None}}
    values = {name: check_and_structure(name, value, TrainerSettings) for name, value in values.items()}
    settings = TrainerSettings(
        **values | {"trainer_type": kind, "hyperparameters": strict_to_cls(own, hyperparameters_of(kind))}
    )
    settings.checkpoint_interval = max(settings.checkpoint_interval, 1)  # even_checkpoints may round it to 0
    return settings


def unsupported(settings: TrainerSettings) -> list[str]:
    """A message for each stock setting that would be ignored, and for each pair of settings that clash."""
    own, network = settings.hyperparameters, settings.network_settings
    names = []
    if isinstance(own, DQNSettings):
        names += [name for name in ("self_play", "behavioral_cloning") if getattr(settings, name) is not None]
        names += [f"reward_signals.{kind.value}" for kind in settings.reward_signals if kind.value != "extrinsic"]
        names += ["network_settings.memory"] * bool(network.memory)
    cure = "av_ppo" if names else "av_sac"
    for kind, signal in settings.reward_signals.items():
        # A signal reads what encoders like the policy's make, so it cannot have others.
        shared = ["vis_encode_type", "memory", "goal_conditioning_type"] + ["normalize"] * (kind.value == "curiosity")
        for name in shared if kind.value != "extrinsic" else ():
            if getattr(signal.network_settings, name) not in (getattr(NetworkSettings(), name), getattr(network, name)):
                names.append(f"reward_signals.{kind.value}.network_settings.{name}")
    faults = [f"{settings.trainer_type} does not implement {name}. Remove it, or use {cure}." for name in names]
    if own.camera_grid and network.vis_encode_type != NetworkSettings().vis_encode_type:
        faults.append("camera_grid replaces the CNN that vis_encode_type chooses. Remove one of them.")
    reads_levels = own.audio_encoder in ("levels", "mel") and "audio" not in own.custom_encoders
    if own.loudness_reward and (not reads_levels or own.senses == "vision"):
        faults.append("loudness_reward needs audio, read by audio_encoder: levels or mel. Set it to 0.")
    if network.num_layers < 1:
        faults.append("network_settings: num_layers is at least 1.")
    return faults


def require_plain_name(behavior: str) -> None:
    """It names a folder and a model inside the run."""
    if not behavior.strip(". ") or set(behavior) & set("/\\:\0"):
        raise UsageError(f"A behaviour's name cannot be {behavior}, as it names a folder. Leave out / \\ and :.")


def mismatch(configured: Collection[str], played: Collection[str]) -> str:
    return (
        f"The config's behaviors are {', '.join(configured) or 'none'}, but the game has {', '.join(played)}. "
        "Name the section as the game does, or choose another game with --env."
    )


def compare_names(configured: Collection[str], played: Collection[str]) -> None:
    """With `default_settings`, ML-Agents would pass over a misspelt section without a word."""
    unused = [name.lower() for name in configured if name not in played]
    defaulted = [name.lower() for name in played if name not in configured]
    if any(difflib.get_close_matches(name, unused, cutoff=0.8) for name in defaulted):
        raise UsageError(mismatch(configured, played))
    if defaulted and unused:
        _log.warning(f"Using default_settings. {mismatch(configured, played)}")
