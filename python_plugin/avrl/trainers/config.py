"""Reads an ML-Agents config strictly. Stock ignores some misspelt keys, and stops at the first fault of the rest."""

import argparse
import atexit
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attr
import yaml
from mlagents.plugins import all_trainer_settings
from mlagents.trainers.cli_utils import StoreConfigFile
from mlagents.trainers.exception import TrainerError
from mlagents.trainers.settings import (
    EnvironmentParameterSettings,
    Lesson,
    ParameterRandomizationSettings,
    ParameterRandomizationType,
    RewardSignalType,
    RunOptions,
    TrainerSettings,
)

from avrl.errors import UsageError
from avrl.fields import AT_LEAST_0, AT_LEAST_1, FRACTION, POSITIVE
from avrl.schema import Checker, read_yaml
from avrl.trainers.translation import is_ours, unsupported

_COUNTS = "time_horizon summary_freq checkpoint_interval batch_size buffer_size num_epoch hidden_units memory_size"
_STOCK_RANGES = {
    **dict.fromkeys([*_COUNTS.split(), "sequence_length", "num_envs", "num_areas", "timeout_wait"], AT_LEAST_1),
    **dict.fromkeys(["max_steps", "num_layers", "beta"], AT_LEAST_0),
    **dict.fromkeys(["gamma", "lambd"], FRACTION),
    "learning_rate": POSITIVE,
    "base_port": (1, 65_535),
}


def _section(fields: dict[str, Any]) -> type:
    return attr.make_class("Section", {name: attr.ib(type=kind) for name, kind in fields.items()})


# Where ML-Agents' YAML does not have the shape of its classes.
_SIGNALS = _section({kind.value: kind.to_settings() for kind in RewardSignalType})
_SAMPLERS = {kind.value: kind.to_settings() for kind in ParameterRandomizationType}
_SAMPLER = {"sampler_type": ParameterRandomizationType, "sampler_parameters": Any}
_NUMBER_OR = {
    ParameterRandomizationSettings: _section(_SAMPLER),
    EnvironmentParameterSettings: _section(_SAMPLER | {"curriculum": list[Lesson]}),
}


class ConfigChecker(Checker):
    """Leaves in `clean` the path of a copy that ML-Agents reads as its author meant."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        config = read_yaml(path)
        if not isinstance(config, dict):
            raise UsageError(
                f"{path} holds no settings. Start from av_ppo.yaml, which has behaviors: at the top level."
            )
        self._default_type = _trainer_type(config.get("default_settings"), "ppo")
        descriptor, self.clean = tempfile.mkstemp(".yaml", "avrl-")
        atexit.register(Path(self.clean).unlink, missing_ok=True)
        with os.fdopen(descriptor, "w") as file:
            yaml.safe_dump(self.conform(config, RunOptions, ""), file, sort_keys=False)

    def options(self, args: argparse.Namespace) -> RunOptions | None:
        """The config and the flags together; None if ML-Agents finds a fault of its own."""
        StoreConfigFile.trainer_config_path, TrainerSettings.default_override = self.clean, None
        try:
            options = RunOptions.from_argparse(args)
        except (TrainerError, ValueError, TypeError, KeyError) as error:
            if not self.faults:  # otherwise it may only miss what was left out
                self.fault("", str(error))
            return None
        for settings in filter(is_ours, [*options.behaviors.values(), options.default_settings]):
            self.faults += unsupported(settings)
        return options

    def conform(self, value: Any, kind: Any, path: str) -> Any:
        if kind in _NUMBER_OR:
            kind = _NUMBER_OR[kind] if isinstance(value, dict) else float
        return super().conform(value, kind, path)

    def field_type(self, owner: type, field: attr.Attribute, siblings: Mapping) -> Any:
        special = {
            "behaviors": dict[str, TrainerSettings],
            "reward_signals": _SIGNALS,
            "sampler_parameters": _SAMPLERS.get(str(siblings.get("sampler_type")).lower(), Any),
            "intervals": list[list[float]],
            "hyperparameters": all_trainer_settings.get(_trainer_type(siblings, self._default_type), Any),
        }
        return special.get(field.name, field.type)

    def limits(self, owner: type, field: attr.Attribute) -> Mapping[str, Any]:
        if field.name == "trainer_type":
            return {"choices": list(all_trainer_settings)}
        return field.metadata or {"within": _STOCK_RANGES.get(field.name)}


def trainer_types(config: Any) -> set[str]:
    """Those that a config names, however faulty it is otherwise."""
    config = config if isinstance(config, dict) else {}
    behaviors = config.get("behaviors")
    sections = [config.get("default_settings"), *(behaviors.values() if isinstance(behaviors, dict) else ())]
    return {_trainer_type(section, "ppo") for section in sections}


def _trainer_type(section: Any, default: str) -> str:
    return str(section.get("trainer_type", default)).lower() if isinstance(section, dict) else default
