"""Reads `avrl train`'s command line: `mlagents-learn`'s, with defaults that need no Unity."""

import argparse
import os
from pathlib import Path

import attr
import yaml
from mlagents.plugins.trainer_type import register_trainer_plugins
from mlagents.trainers.cli_utils import DetectDefault, StoreConfigFile, parser
from mlagents.trainers.settings import CheckpointSettings, RunOptions, TrainerSettings

from avrl.envs.registry import EDITOR, build_path, in_process
from avrl.errors import UsageError
from avrl.experiments.runs import CONFIGURATION, find_config, recorded_game
from avrl.trainers.plugin import our_settings
from avrl.trainers.translation import refuse_unsupported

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
    options = _load(path, args)
    if resumes and not config:  # how the run was started is not how it goes on
        names = attr.fields_dict(CheckpointSettings)
        options.checkpoint_settings = CheckpointSettings(**{name: getattr(args, name) for name in names})

    game = options.env_settings
    if resumes and "env_path" not in DetectDefault.non_default_args:
        game.env_path, recorded_args = recorded_game(run)
        game.env_args = args.env_args or recorded_args
    env = game.env_path or "rooms"
    if not config and not resumes and env not in _SEARCHES:
        options.behaviors.clear()  # the aids for our searches would mislead another game
    if in_process(env):
        # Absolute, so that `avrl eval` finds them from any folder.
        game.env_path = env if env in _SEARCHES else _absolute_if_file(env)
        game.env_args = list(map(_absolute_if_file, game.env_args or []))
        if game.num_areas == 1 and "num_areas" not in DetectDefault.non_default_args and not resumes:
            game.num_areas = _DEFAULT_AGENTS
    else:
        game.env_path = None if env == EDITOR else os.path.abspath(str(build_path(env)))

    for settings in filter(
        None, [*options.behaviors.values(), options.default_settings, TrainerSettings.default_override]
    ):
        settings.max_steps = max_steps or settings.max_steps
    for settings in our_settings(options):
        refuse_unsupported(settings)
    return options


def _load(path: Path, args: argparse.Namespace) -> RunOptions:
    StoreConfigFile.trainer_config_path = str(path)
    if args.num_envs > 1 and args.env_path is None:  # ML-Agents would take this for several Editors
        num_envs, args.num_envs = args.num_envs, 1
        options = _load(path, args)
        options.env_settings.num_envs = num_envs
        return options
    try:
        return RunOptions.from_argparse(args)
    except (ValueError, TypeError, yaml.YAMLError) as error:
        raise UsageError(f"{path}: {error}") from None


def _absolute_if_file(name: str) -> str:
    return os.path.abspath(name) if os.path.isfile(name) else name
