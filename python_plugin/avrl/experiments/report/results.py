"""Reads what runs left behind, and groups those that differ only in their seed."""

import json
import re
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tensorboard.backend.event_processing.event_accumulator import STORE_EVERYTHING_SIZE_GUIDANCE, EventAccumulator

from avrl.envs.registry import in_process
from avrl.errors import UsageError
from avrl.experiments.games import Game, recorded_game
from avrl.experiments.runs import CONFIGURATION, find_runs
from avrl.experiments.scores import wilson_interval
from avrl.experiments.stored_tests import stored_tests
from avrl.experiments.study.description import STUDY_COPY, Published, Study, read_study
from avrl.experiments.study.job import DONE, Job
from avrl.experiments.trials import AS_TRAINED, TRIALS
from avrl.schema import Checker, read_yaml
from avrl.trainers.run_files import RECENT_REWARD

_REWARD = "Environment/Cumulative Reward"
_EPISODES = 100


class TestChoices(NamedTuple):
    """What the command line changes about the tests."""

    episodes: int | None
    by_ear: bool
    env_args: Sequence[str]


@dataclass
class Run:
    folder: Path
    seed: int
    curve: dict[int, float]  # the mean reward of the episodes before each summary
    final_reward: float | None  # over the last 100 episodes; for a stock trainer, over the last summary's
    tests: dict[str, dict[str, Any]]


@dataclass
class Group:
    name: str
    label: str
    game: str
    published: Published
    runs: list[Run] = field(default_factory=list)

    @property
    def trials(self) -> list[str]:
        return [name for name in TRIALS if any(name in run.tests for run in self.runs)]

    def tests(self, trial: str) -> list[dict[str, Any]]:
        return [run.tests[trial] for run in self.runs if trial in run.tests]

    def pooled(self, trial: str) -> dict[str, Any]:
        """As if all its runs' test episodes were one test."""
        tests = self.tests(trial)
        episodes = sum(test["episodes"] for test in tests)
        pooled: dict[str, Any] = {"episodes": episodes}
        for name in ("success_rate", "spl", "sna", "mean_reward", "mean_decisions"):
            is_known = all(test[name] is not None for test in tests)
            pooled[name] = sum(test[name] * test["episodes"] for test in tests) / episodes if is_known else None
        rate = pooled["success_rate"]
        return pooled | {"success_interval": None if rate is None else wilson_interval(rate, episodes)}


def gather(folders: Sequence[Path], choices: TestChoices) -> tuple[list[Group], Study, list[str]]:
    """The groups, the study that they belong to if there is just one, and notes on what was left out."""
    groups: dict[Any, Group] = {}
    studies: dict[Path, Study] = {}
    notes: list[str] = []
    for folder in dict.fromkeys(run.resolve() for given in folders for run in find_runs(given)):
        job, home = Job.load(folder), folder.parents[1]
        if job and not (folder / DONE).is_file():
            notes.append(f"{job.name} has not finished, and is left out.")
            continue
        if job and home not in studies and (home / STUDY_COPY).is_file():
            studies[home] = read_study(home / STUDY_COPY, Checker())
        condition = job and home in studies and studies[home].conditions.get(job.condition)
        configuration, name = read_yaml(folder / CONFIGURATION), job.condition if job else folder.name
        try:
            game = Game(job.env, job.args + job.test_args) if job else recorded_game(folder)
        except UsageError as error:
            notes.append(str(error))
            continue
        try:
            tests = _tests(folder, game.with_args(choices.env_args), job, choices)
        except UsageError as error:
            tests = {}
            notes.append(f"{job.name if job else name} was not tested: {error}")
        behaviors = sorted({path.parent for path in folder.glob("*/events.out.tfevents.*")})
        for behavior in behaviors:
            key = ((home, name) if job else _apart_from_seed(configuration)), behavior.name
            label = (condition and condition.label) or name
            label += f" ({behavior.name})" * (len(behaviors) > 1)
            fresh = Group(name, label, Path(game.env).name, condition.published if condition else Published())
            run = Run(
                folder,
                configuration["env_settings"]["seed"],
                *_training(behavior),
                tests if behavior == behaviors[0] else {},
            )
            groups.setdefault(key, fresh).runs.append(run)
    if not groups:
        raise UsageError(" ".join(["No run has results to show.", *notes[:3]]))
    study = next(iter(studies.values())) if len(studies) == 1 else Study()
    order = {name: index for index, name in enumerate(name for each in studies.values() for name in each.conditions)}
    return _with_distinct_labels(sorted(groups.values(), key=lambda g: order.get(g.name, len(order)))), study, notes


def _tests(folder: Path, game: Game, job: Job | None, choices: TestChoices) -> dict[str, dict[str, Any]]:
    if not job and not in_process(game.env):
        raise UsageError("its game is Unity's. Test it with avrl eval.")
    trials = list(TRIALS) if choices.by_ear else job.trials if job else [AS_TRAINED]
    if not job:
        print(f"Testing {folder}", file=sys.stderr)
    return stored_tests(
        folder, game, trials, choices.episodes or (job.episodes if job else _EPISODES), job.seed if job else 0
    )


def _training(behavior: Path) -> tuple[dict[int, float], float | None]:
    events = EventAccumulator(str(behavior), STORE_EVERYTHING_SIZE_GUIDANCE, purge_orphaned_data=False).Reload()
    # Where a resumed run repeated a step, the later value counts.
    curve, recent = (
        dict(sorted({event.step: event.value for event in events.Scalars(tag)}.items()))
        if tag in events.Tags()["scalars"]
        else {}
        for tag in (_REWARD, RECENT_REWARD)
    )
    return curve, next(reversed((recent or curve).values()), None)


def _apart_from_seed(configuration: dict[str, Any]) -> str:
    game = {name: value for name, value in configuration["env_settings"].items() if name not in ("seed", "base_port")}
    parameters = json.dumps(configuration.get("environment_parameters"))
    start = configuration["checkpoint_settings"]["initialize_from"]
    return json.dumps(
        [
            configuration["behaviors"],
            configuration["default_settings"],
            game,
            re.sub(r'"seed": -?\d+', "", parameters),
            start,
        ]
    )


def _with_distinct_labels(groups: list[Group]) -> list[Group]:
    counts = Counter(group.label for group in groups)
    for group in groups:
        if counts[group.label] > 1:
            group.label += f" ({Path(*group.runs[0].folder.parts[-3:])})"
    return groups
