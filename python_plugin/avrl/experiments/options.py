"""Reads `avrl train`'s command line: `mlagents-learn`'s, with defaults that need no Unity."""

import argparse
import os
from pathlib import Path

import attr
from mlagents.plugins.trainer_type import register_trainer_plugins
from mlagents.trainers.cli_utils import DetectDefault, StoreConfigFile, parser
from mlagents.trainers.settings import CheckpointSettings, RunOptions, TrainerSettings

from avrl.envs.lockstep import BEHAVIOR
from avrl.envs.registry import EDITOR, build_path, in_process
from avrl.experiments.games import Game, recorded_game
from avrl.experiments.runs import CONFIGURATION, find_config
from avrl.names import suggestion
from avrl.schema import Checker
from avrl.trainers.behaviors import mismatch
from avrl.trainers.config import ConfigChecker
from avrl.trainers.preflight import check_ports

_DEFAULT_CONFIG = "av_ppo.yaml"
_DEFAULT_AGENTS = 16
_SEARCHES = ("rooms", "doom")


def read_options(flags: list[str], max_steps: int | None) -> RunOptions:
    """`env_settings.env_path` of the result is an ENV, or None for the Editor."""
    register_trainer_plugins()
    args = parser.parse_args(flags)
    config, run = StoreConfigFile.trainer_config_path, Path(args.results_dir, args.run_id)
    resumes = args.resume and (run / CONFIGURATION).is_file()
    path = run / CONFIGURATION if resumes and not config else find_config(config or _DEFAULT_CONFIG)
    checker = ConfigChecker(path)
    if options := _with_flags(checker, args):
        if resumes and not config:  # how the run was started is not how it goes on
            names = attr.fields_dict(CheckpointSettings)
            options.checkpoint_settings = CheckpointSettings(**{name: getattr(args, name) for name in names})
        with checker.noting():
            game = _game(options, args, run if resumes else None)
            if not config and not resumes and game.env not in _SEARCHES:
                options.behaviors.clear()  # the aids for our searches would mislead another game
            _set_game(options, game, resumes, checker)
    checker.finish(config or path)
    assert options
    for settings in [*options.behaviors.values(), options.default_settings, TrainerSettings.default_override]:
        if settings and max_steps:
            settings.max_steps = max_steps
    return options


def _with_flags(checker: ConfigChecker, args: argparse.Namespace) -> RunOptions | None:
    """All but `--env-args`. ML-Agents would take `--num-envs` without `--env` for several Editors."""
    DetectDefault.non_default_args -= {"env_args", "num_envs"}
    options = checker.options(args)
    if options and args.num_envs != parser.get_default("num_envs"):
        options.env_settings.num_envs = args.num_envs
    return options


def _game(options: RunOptions, args: argparse.Namespace, resumed: Path | None) -> Game:
    """For our own games, `--env-args` adds to the options that the config or the run has."""
    settings = options.env_settings
    game = Game(settings.env_path or "rooms", settings.env_args or [])
    if resumed and "env_path" not in DetectDefault.non_default_args:
        game = recorded_game(resumed)
    if in_process(game.env):
        return game.with_args(args.env_args or []).anchored()
    return Game(game.env, args.env_args or game.args)


def _set_game(options: RunOptions, game: Game, resumes: bool, checker: Checker) -> None:
    settings = options.env_settings
    settings.env_path, settings.env_args = game
    if not (found := in_process(game.env)):
        settings.env_path = None if game.env == EDITOR else os.path.abspath(str(build_path(game.env)))
        if settings.env_path is None and settings.num_envs > 1:
            checker.fault("--num-envs", "there is only one Editor. Leave this out, or train a build.")
        check_ports(options, checker)
        return
    if settings.num_areas == 1 and "num_areas" not in DetectDefault.non_default_args and not resumes:
        settings.num_areas = _DEFAULT_AGENTS
    if BEHAVIOR not in options.behaviors and (options.behaviors or not options.default_settings):
        checker.fault("", mismatch(options.behaviors, [BEHAVIOR]))
    names = found[1].parameter_names()
    for name in sorted((options.environment_parameters or {}).keys() - set(names)):
        cure = suggestion(name, names) if names else "It has none."
        checker.fault(f"environment_parameters.{name}", f"{game.env} has no such parameter. {cure}")
