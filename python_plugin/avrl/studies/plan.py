"""Turns a study into jobs, refusing now whatever would make one fail later."""

import fnmatch
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attr

from avrl.config.behaviors import is_ours
from avrl.config.checker import ConfigChecker
from avrl.config.files import find_config, merged, read_yaml
from avrl.config.spec import RunSpec
from avrl.envs.games import EDITOR, find_game
from avrl.envs.options import as_flags
from avrl.errors import UsageError
from avrl.fields import Checker
from avrl.names import suggestion
from avrl.studies.description import Condition, Study
from avrl.studies.job import Job
from avrl.training.planning import Defaults, check_spec

_SUMMARIES = 25  # points on a learning curve
_CHECKPOINTS = 5


def choose(study: Study, patterns: Sequence[str]) -> list[str]:
    for pattern in patterns:
        if not fnmatch.filter(study.conditions, pattern):
            raise UsageError(f"There is no condition {pattern}. {suggestion(pattern, study.conditions)}")
    return [name for name in study.conditions if any(fnmatch.fnmatch(name, p) for p in patterns or ["*"])]


def plan(study: Study, names: list[str], folder: Path, steps: int | None, checker: Checker) -> list[Job]:
    """`folder` is the study's. Every condition's first seed comes first, so a study that is cut short is balanced."""
    jobs = []
    for name in names:
        with checker.noting(f"conditions.{name}"):
            condition = study.conditions[name]
            spec = _spec(condition, folder, steps or condition.steps)
            changes = find_game(spec.game.native().env, as_flags(condition.test_options), folder=folder)
            changes.check()
            for seed in study.seeds:
                jobs.append(Job(name, attr.evolve(spec, seed=seed), changes.args(), condition.trials, study.episodes))
    return sorted(jobs, key=lambda job: study.seeds.index(job.spec.seed))


def _spec(condition: Condition, folder: Path, steps: int) -> RunSpec:
    path, checker = find_config(condition.config, folder), ConfigChecker()
    config = checker.config(read_yaml(path))
    given = config.get("env_settings", {})
    args = [*(given.get("env_args") or ()), *as_flags(condition.options)]
    game = find_game(condition.env or given.get("env_path") or Defaults().env, args, folder=folder)
    if game.env == EDITOR:
        raise UsageError("a study cannot wait for the Editor. Give env a build.")
    config = checker.config(_changed(config, condition.settings))
    # Runs side by side take ports that are free.
    config = merged(
        {"env_settings": {"num_areas": Defaults().num_areas}}, config, {"env_settings": {"base_port": None}}
    )
    spec = RunSpec.from_config(config, checker, game)
    if not checker.faults:
        check_spec(spec, checker)
    checker.require()
    steps = steps or max(settings.max_steps for settings in spec.sections())
    for settings in spec.sections():
        settings.max_steps, settings.keep_checkpoints, settings.even_checkpoints = steps, 1, False
        settings.summary_freq, settings.checkpoint_interval = max(steps // _SUMMARIES, 1), max(steps // _CHECKPOINTS, 1)
        if is_ours(settings):
            settings.hyperparameters.threads = 1  # runs side by side are fastest with a thread each
    return spec


def _changed(config: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    if behaviors := config.get("behaviors"):
        return config | {"behaviors": {name: merged(section or {}, changes) for name, section in behaviors.items()}}
    return merged(config, {"default_settings": changes})
