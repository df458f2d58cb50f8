"""Which game a model is tested in: the one that it was trained in, but for what the user changes."""

import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import attr
import cattr
from mlagents.trainers.settings import ParameterRandomizationSettings
from mlagents_envs.base_env import BaseEnv
from mlagents_envs.side_channel import SideChannel
from mlagents_envs.side_channel.environment_parameters_channel import EnvironmentParametersChannel

from avrl.config.spec import RunSpec
from avrl.envs.builds import Launch
from avrl.envs.games import Arguments, Game, find_game
from avrl.envs.options import read_flags
from avrl.errors import UsageError
from avrl.evaluation.model import Model
from avrl.training import trust
from avrl.training.folder import CONFIGURATION, Run

_log = logging.getLogger(__name__)


@attr.frozen
class Setup:
    target: Path  # a run's folder or a model
    game: Game
    parameters: dict[str, ParameterRandomizationSettings] = attr.field(factory=dict)
    lessons: dict[str, str] = attr.field(factory=dict)  # of the parameters that have a curriculum
    launch: Launch = Launch()
    unnamed: Game | None = None  # the run's own game, unless the user has named one

    def open(self, agents: int, seed: int, channels: Sequence[SideChannel] = ()) -> closing[BaseEnv]:
        if self.unnamed:
            trust.require_game(self.unnamed, self.target)
        parameters = EnvironmentParametersChannel()
        for name, sampler in self.parameters.items():
            sampler.apply(name, parameters)
        return closing(self.game.open(agents, seed, [*channels, parameters], self.launch))

    def model_of(self, behavior: str) -> Path:
        path = self.target / f"{behavior}.onnx" if self.target.is_dir() else self.target
        if not path.is_file():
            raise UsageError(f"There is no model {path}. Give the folder of a run that has saved one for this game.")
        return path

    def description(self) -> dict[str, Any]:
        """As `avrl eval --json` gives it. A parameter is a number, or a sampler as a config writes it."""
        parameters = {name: cattr.unstructure(sampler) for name, sampler in self.parameters.items()}
        for name, sampler in parameters.items():
            del sampler["sampler_parameters"]["seed"]
            parameters[name] = sampler["sampler_parameters"].get("value", sampler)
        return {"game": str(self.game), "parameters": parameters, "lessons": self.lessons}


def setup_for(target: str | os.PathLike[str], env: Any, *changes: Arguments, spec: RunSpec | None = None) -> Setup:
    """`changes` are to the game's options. A `spec` stands in for the run's own record."""
    target = Path(target)
    if not target.exists():
        raise UsageError(f"There is no run or model {target}. Give a folder such as results/ppo, or an .onnx file.")
    folders = [target] if target.is_dir() else target.resolve().parents[:2]
    run = next((run for run in map(Run, folders) if run.exists()), None)
    try:
        if not run:
            raise UsageError(f"{target} has no {CONFIGURATION} to say where it was trained.")
        spec = spec or run.spec(is_for_training=False)
    except UsageError as error:
        if not env and (run or target.is_dir()):
            raise UsageError(f"{error} Name the game with --env.") from None
        translation = Model(target, 0).translation if target.is_file() else None
        return Setup(target, find_game(env or "rooms", *changes).hearing(translation.declared if translation else {}))

    trained = spec.game.native()
    game = trust.renamed(spec.game, env, *changes) if env else trained.with_args(*changes)
    game = game.hearing(getattr(trained, "audio", {}))
    native, reached = game.native(), run.lessons()
    names = native.parameter_names()
    if trained.behavior and native.behavior and trained.env != native.env:
        names = []  # one game's parameter may have other units than another's of the same name
    given = [args if isinstance(args, Mapping) else read_flags(args) for args in changes if game.behavior]
    samplers = {name: s for name, s in spec.samplers(reached).items() if names is None or name in names}
    samplers = {name: sampler for name, sampler in samplers.items() if not any(name in args for args in given)}
    curricula = {name: lessons for name in samplers if len(lessons := spec.parameters[name].curriculum) > 1}
    lessons = {name: lessons[min(reached.get(name, 0), len(lessons) - 1)].name for name, lessons in curricula.items()}
    if native == trained and (before := run.contents()):
        for name in (name for name, digest in native.contents().items() if before.get(name, digest) != digest):
            _log.warning(f"The {name} of {run.path} has changed since it was trained, so this is another game.")
    launch = attr.evolve(spec.launch, num_envs=1, base_port=None)
    return Setup(target, game, samplers, lessons, launch, None if env else trained)
