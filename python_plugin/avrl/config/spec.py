"""The one description of a run. It is stored as `configuration.yaml`, in the form that ML-Agents gives that file."""

import copy
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import attr
import cattr
from mlagents.trainers.exception import TrainerConfigError, TrainerError
from mlagents.trainers.settings import (
    EngineSettings,
    EnvironmentParameterSettings,
    ParameterRandomizationSettings,
    TrainerSettings,
)

from avrl.config.behaviors import hears, is_ours, mismatch, require_plain_name, settings_from
from avrl.envs.builds import Launch
from avrl.envs.games import EDITOR, Game, find_game
from avrl.errors import UsageError
from avrl.fields import Checker

Made = TypeVar("Made")
_ENGINE = attr.fields_dict(EngineSettings).keys()


@attr.frozen
class RunSpec:
    game: Game
    behaviors: dict[str, TrainerSettings]
    defaults: TrainerSettings | None  # for any behaviour without a section
    parameters: dict[str, EnvironmentParameterSettings]
    seed: int
    num_areas: int
    launch: Launch = Launch()
    device: str | None = None  # None is CUDA where there is one
    initialize_from: Path | None = None  # a run's folder

    @staticmethod
    def from_config(config: Mapping[str, Any], checker: Checker, game: Game | None = None) -> "RunSpec":
        """`config` has been through a `ConfigChecker`. What is faulty is noted there, and left out."""

        def attempt(path: str, make: Callable[..., Made], *values: Any) -> Made | None:
            try:
                return make(*values)
            except (TrainerConfigError, TrainerError, ValueError, TypeError, ZeroDivisionError) as error:
                if not any(fault.startswith(f"{path}.") for fault in checker.faults):  # it may only miss those
                    checker.fault(path, str(error).strip())
                return None

        given = config.get("default_settings")
        defaults = None if given is None else attempt("default_settings", settings_from, given, None)
        behaviors = {
            name: attempt(f"behaviors.{name}", settings_from, entry, defaults)
            for name, entry in config.get("behaviors", {}).items()
        }
        given = config.get("environment_parameters") or {}
        parameters = attempt("environment_parameters", EnvironmentParameterSettings.structure, given, None)
        env, saving = config.get("env_settings", {}), config.get("checkpoint_settings", {})
        launch = {name: value for name, value in env.items() if name in attr.fields_dict(Launch)}
        origin = saving.get("initialize_from")
        spec = RunSpec(
            game or find_game(env.get("env_path") or EDITOR, env.get("env_args") or ()),
            {name: settings for name, settings in behaviors.items() if settings},
            defaults,
            parameters or {},
            env.get("seed", -1),
            env.get("num_areas", 1),
            Launch(**launch, **config.get("engine_settings", {})),
            config.get("torch_settings", {}).get("device"),
            Path(saving.get("results_dir", "results"), origin).absolute() if origin else None,
        )
        declared = [own.hyperparameters.audio_sensors for own in spec.sections() if hears(own)]
        return attr.evolve(spec, game=spec.game.hearing(declared[0])) if declared else spec

    def as_config(self) -> dict[str, Any]:
        """Plain values, from which `from_config` makes an equal spec."""
        launch = {name: value for name, value in attr.asdict(self.launch).items() if value is not None}
        game = {"env_path": None if self.game.env == EDITOR else self.game.env, "env_args": self.game.args() or None}
        rest = {name: value for name, value in launch.items() if name not in _ENGINE}
        return {
            "default_settings": cattr.unstructure(self.defaults),
            "behaviors": cattr.unstructure(self.behaviors),
            "env_settings": game | {"seed": self.seed, "num_areas": self.num_areas} | rest,
            "engine_settings": {name: launch[name] for name in _ENGINE},
            "environment_parameters": _as_lists(cattr.unstructure(self.parameters)) or None,
            "checkpoint_settings": {"initialize_from": self.initialize_from and str(self.initialize_from)},
            "torch_settings": {"device": self.device},
        }

    def sections(self) -> list[TrainerSettings]:
        """Those that the game may use."""
        named = [self.behaviors.get(name, self.defaults) for name in self.game.behaviors()]
        return [settings for settings in named or [*self.behaviors.values(), self.defaults] if settings]

    def settings_for(self, behavior: str) -> TrainerSettings:
        """A copy, whose `init_path` is the checkpoint that it starts from."""
        require_plain_name(behavior)
        if not (settings := copy.deepcopy(self.behaviors.get(behavior, self.defaults))):
            raise UsageError(mismatch(self.behaviors, [behavior]))
        if self.initialize_from and Path(settings.init_path or "").parent == Path():
            settings.init_path = str(self.initialize_from / behavior / (settings.init_path or "checkpoint.pt"))
        return settings

    def samplers(self, lessons: Mapping[str, int]) -> dict[str, ParameterRandomizationSettings]:
        """What each environment parameter is drawn from in these lessons."""
        samplers = {}
        for index, (name, parameter) in enumerate(self.parameters.items()):
            sampler = parameter.curriculum[min(lessons.get(name, 0), len(parameter.curriculum) - 1)].value
            samplers[name] = attr.evolve(sampler, seed=max(self.seed, 0) + index) if sampler.seed == -1 else sampler
        return samplers

    def encoders(self) -> Iterator[str]:
        """The users' own, as `module:Class`."""
        for settings in filter(is_ours, self.sections()):
            yield from settings.hyperparameters.custom_encoders.values()

    def experiment(self) -> dict[str, Any]:
        """What decides the result, apart from the seed: no path, port or device. Files count by their contents."""
        config, game = self.as_config(), self.game.native()
        for parameter in (config["environment_parameters"] or {}).values():
            for lesson in parameter["curriculum"]:
                del lesson["value"]["sampler_parameters"]["seed"]
        return {
            "game": [game.label, game.options | dict.fromkeys(game.files())],
            "agents": self.num_areas * self.launch.num_envs,
            "sections": [settings.as_dict() for settings in self.sections()],
            "parameters": config["environment_parameters"],
            "origin": self.initialize_from and self.initialize_from.name,
        }


def _as_lists(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _as_lists(item) for name, item in value.items()}
    return list(map(_as_lists, value)) if isinstance(value, list | tuple) else value
