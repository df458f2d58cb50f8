"""Turns a study into jobs, refusing now whatever would make one fail later."""

import fnmatch
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from mlagents.plugins.trainer_type import register_trainer_plugins
from mlagents.trainers.cli_utils import parser

from avrl.envs.options import as_flags
from avrl.envs.registry import build_path, in_process
from avrl.errors import UsageError
from avrl.experiments.games import Game
from avrl.experiments.runs import find_config
from avrl.experiments.study.description import Condition, Study, merged
from avrl.experiments.study.job import Job
from avrl.names import suggestion
from avrl.schema import Checker, read_yaml
from avrl.trainers.config import ConfigChecker
from avrl.trainers.translation import is_ours

_SUMMARIES = 25  # points on a learning curve
_CHECKPOINTS = 5


def choose(study: Study, patterns: Sequence[str]) -> list[str]:
    for pattern in patterns:
        if not fnmatch.filter(study.conditions, pattern):
            raise UsageError(f"There is no condition {pattern}. {suggestion(pattern, study.conditions)}")
    return [name for name in study.conditions if any(fnmatch.fnmatch(name, p) for p in patterns or ["*"])]


def plan(study: Study, names: list[str], folder: Path, steps: int | None, checker: Checker) -> list[Job]:
    """`folder` is the study's. Every condition's first seed comes first, so a study that is cut short is balanced."""
    register_trainer_plugins()
    jobs = []
    for name in names:
        with checker.noting(f"conditions.{name}"):
            condition = study.conditions[name]
            config, length = _config(condition, folder, steps)
            game, changes = _game(condition, config.setdefault("env_settings", {}), folder)
            for seed in study.seeds:
                jobs.append(Job(name, seed, length, config, *game, changes, condition.trials, study.episodes))
    return sorted(jobs, key=lambda job: study.seeds.index(job.seed))


def _game(condition: Condition, settings: dict[str, Any], folder: Path) -> tuple[Game, list[str]]:
    """The game, which is taken out of the config's `settings`, and the arguments that its tests add."""
    env, args = settings.pop("env_path", None), settings.pop("env_args", None)
    game = Game(condition.env or env or "rooms", args or []).with_args(as_flags(condition.options)).anchored(folder)
    if not in_process(game.env) and build_path(game.env) is None:
        raise UsageError("a study cannot wait for the Editor. Give env a build.")
    changes = Game(game.env, as_flags(condition.test_options)).anchored(folder)
    for path in [*game.files().values(), *changes.files().values()]:
        if not path.exists():
            raise UsageError(f"there is no {path}. Paths start from the study's folder.")
    return game, changes.args


def _config(condition: Condition, folder: Path, steps: int | None) -> tuple[dict[str, Any], int]:
    """The config as a job runs it, and its number of decisions."""
    path = find_config(condition.config, folder)
    ConfigChecker(path).finish(path)
    config = _changed(read_yaml(path), condition.settings)
    with tempfile.TemporaryDirectory() as name:
        Path(name, "config.yaml").write_text(yaml.safe_dump(config))
        checker = ConfigChecker(Path(name, "config.yaml"))
    options = checker.options(parser.parse_args([]))
    if checker.faults or not options:
        raise UsageError("\n".join(checker.faults))
    sections = list(options.behaviors.values()) or [options.default_settings]
    if sections == [None]:
        raise UsageError(f"{path} has no behaviors. Give it some.")
    steps = steps or condition.steps or max(section.max_steps for section in sections)
    schedule = {"summary_freq": max(steps // _SUMMARIES, 1), "checkpoint_interval": max(steps // _CHECKPOINTS, 1)}
    # Runs side by side are fastest with a thread each.
    threads = {"hyperparameters": {"threads": 1}} if all(map(is_ours, sections)) else {}
    return _changed(read_yaml(Path(checker.clean)), schedule | {"keep_checkpoints": 1} | threads), steps


def _changed(config: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    if behaviors := config.get("behaviors"):
        return config | {"behaviors": {name: merged(section or {}, changes) for name, section in behaviors.items()}}
    return merged(config, {"default_settings": changes})
