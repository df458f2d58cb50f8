"""Reads an ML-Agents config strictly. Stock ignores some misspelt keys, and stops at the first fault of the rest."""

import logging
from collections.abc import Mapping
from typing import Any

import attr
from mlagents.plugins import all_trainer_settings
from mlagents.trainers.settings import (
    EnvironmentParameterSettings,
    Lesson,
    ParameterRandomizationSettings,
    ParameterRandomizationType,
    RewardSignalType,
    RunOptions,
    TrainerSettings,
)

from avrl.algorithms.settings import SETTINGS
from avrl.fields import AT_LEAST_0, AT_LEAST_1, FRACTION, POSITIVE, SEEDS, Checker, section

_COUNTS = "time_horizon summary_freq checkpoint_interval batch_size buffer_size num_epoch sequence_length"
_STOCK_RANGES = {
    **dict.fromkeys([*_COUNTS.split(), "num_areas", "timeout_wait"], AT_LEAST_1),
    **dict.fromkeys(["max_steps", "beta"], AT_LEAST_0),
    **dict.fromkeys(["gamma", "lambd"], FRACTION),
    **dict.fromkeys(["hidden_units", "memory_size", "encoding_size"], (1, 2**16)),
    "num_layers": (0, 256),
    "num_envs": (1, 1024),
    "learning_rate": POSITIVE,
    "base_port": (1, 65_535),
    "seed": (-1, SEEDS[1] * 2),  # -1 draws one
}
# Where ML-Agents' YAML does not have the shape of its classes.
_SIGNALS = section({kind.value: kind.to_settings() for kind in RewardSignalType})
_SAMPLERS = {kind.value: kind.to_settings() for kind in ParameterRandomizationType}
_SAMPLER = {"sampler_type": ParameterRandomizationType, "sampler_parameters": Any}
_NUMBER_OR = {
    ParameterRandomizationSettings: section(_SAMPLER),
    EnvironmentParameterSettings: section(_SAMPLER | {"curriculum": list[Lesson]}),
}
_log = logging.getLogger(__name__)


class ConfigChecker(Checker):
    def config(self, config: Any) -> dict[str, Any]:
        """The config as its author meant it, in plain values, with what is faulty left out."""
        if not isinstance(config, Mapping):
            self.fault("", "it holds no settings. Start from av_ppo.yaml, which has behaviors: at the top level.")
            return {}
        if any(isinstance(entry, Mapping) and "trainer" in entry for entry in _sections(config, config.values())):
            self.fault("", "it is from before ML-Agents' Release 3. Run: python -m mlagents.trainers.upgrade_config")
            return {}
        self._default_type = trainer_type(config.get("default_settings"))
        return self.conform(config, RunOptions, "")

    def conform(self, value: Any, kind: Any, path: str) -> Any:
        if kind in _NUMBER_OR:
            kind = _NUMBER_OR[kind] if isinstance(value, Mapping) else float
        if kind is TrainerSettings and isinstance(value, Mapping) and "framework" in value:
            _log.warning(f"{path}.framework is ignored, as ML-Agents has only torch now. Remove it.")
            value = {name: item for name, item in value.items() if name != "framework"}
        return super().conform(value, kind, path)

    def field_type(self, owner: type, field: attr.Attribute, siblings: Mapping) -> Any:
        if field.name == "hyperparameters":
            return hyperparameters_of(trainer_type(siblings, self._default_type)) or Any
        special = {
            "behaviors": dict[str, TrainerSettings],
            "reward_signals": _SIGNALS,
            "sampler_parameters": _SAMPLERS.get(str(siblings.get("sampler_type")).lower(), Any),
            "intervals": list[list[float]],
        }
        return special.get(field.name, field.type)

    def limits(self, owner: type, field: attr.Attribute, value: Any) -> Mapping[str, Any]:
        if field.name == "trainer_type":
            hyperparameters_of(str(value).lower())
            return {"choices": list(SETTINGS | all_trainer_settings)}
        return field.metadata or {"within": _STOCK_RANGES.get(field.name)}


def hyperparameters_of(name: Any) -> type | None:
    """ML-Agents is asked only about other trainers than ours, as it imports torch to answer."""
    if name not in SETTINGS and name not in all_trainer_settings:
        from mlagents.plugins.trainer_type import register_trainer_plugins

        register_trainer_plugins()
    return (all_trainer_settings | SETTINGS).get(name)


def trainer_types(config: Any) -> set[str]:
    """Those that a config names, however faulty it is otherwise."""
    config = config if isinstance(config, Mapping) else {}
    return set(map(trainer_type, _sections(config, [config.get("default_settings")])))


def trainer_type(entry: Any, default: str = "ppo") -> str:
    return str(entry.get("trainer_type", default)).lower() if isinstance(entry, Mapping) else default


def _sections(config: Mapping, others: Any) -> list[Any]:
    behaviors = config.get("behaviors")
    return [*others, *(behaviors.values() if isinstance(behaviors, Mapping) else ())]
