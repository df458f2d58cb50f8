"""Reads what runs left behind, and groups those that differ only in their seed."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tensorboard.backend.event_processing.event_accumulator import STORE_EVERYTHING_SIZE_GUIDANCE, EventAccumulator

from avrl.envs.registry import in_process
from avrl.errors import UsageError
from avrl.experiments.games import Game, recorded_game
from avrl.experiments.report.groups import Group, Run
from avrl.experiments.runs import CONFIGURATION, find_runs
from avrl.experiments.stored_tests import stored_tests
from avrl.experiments.study.description import STUDY_COPY, Condition, Study, read_study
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


class Results:
    """The groups, the study that they belong to if there is just one, and notes on what was left out."""

    def __init__(self, folders: Sequence[Path], choices: TestChoices) -> None:
        self.notes: list[str] = []
        self._choices = choices
        self._groups: dict[tuple, Group] = {}
        self._studies: dict[Path, Study] = {}
        for folder in dict.fromkeys(run.resolve() for given in folders for run in find_runs(given)):
            try:
                self._add(folder)
            except UsageError as error:
                self.notes.append(str(error))
        if not self._groups:
            raise UsageError(" ".join(["No run has results to show.", *self.notes[:3]]))
        studies = list(self._studies.values())
        self.study = studies[0] if len(studies) == 1 else Study()
        order = [name for study in studies for name in study.conditions]
        groups = sorted(self._groups.values(), key=lambda group: [*order, group.name].index(group.name))
        self.groups = _with_distinct_labels(groups)

    def _add(self, folder: Path) -> None:
        job = Job.load(folder)
        if job and not (folder / DONE).is_file():
            raise UsageError(f"{job.name} has not finished, and is left out.")
        game = Game(job.env, job.args + job.test_args) if job else recorded_game(folder)
        configuration, name = read_yaml(folder / CONFIGURATION), job.condition if job else folder.name
        condition = self._condition(folder.parents[1], name) if job else Condition()
        key = folder.parent if job else _apart_from_seed(configuration)
        tests = self._tests(folder, game.with_args(self._choices.env_args), job)
        behaviors = sorted({path.parent for path in folder.glob("*/events.out.tfevents.*")})
        for behavior in behaviors:
            label = (condition.label or name) + f" ({behavior.name})" * (len(behaviors) > 1)
            fresh = Group(name, label, Path(game.env).name, condition.published)
            run = Run(folder, configuration["env_settings"]["seed"], *_training(behavior), tests)
            self._groups.setdefault((key, behavior.name), fresh).runs.append(run)
            tests = {}  # they are of the whole game, so they are shown once

    def _condition(self, home: Path, name: str) -> Condition:
        if home not in self._studies:
            path = home / STUDY_COPY
            self._studies[home] = read_study(path, Checker()) if path.is_file() else Study()
        return self._studies[home].conditions.get(name, Condition())

    def _tests(self, folder: Path, game: Game, job: Job | None) -> dict[str, dict[str, Any]]:
        trials, episodes, seed = (job.trials, job.episodes, job.seed) if job else ([AS_TRAINED], _EPISODES, 0)
        try:
            if not job and not in_process(game.env):
                raise UsageError("its game is Unity's. Test it with avrl eval.")
            trials = list(TRIALS) if self._choices.by_ear else trials
            return stored_tests(folder, game, trials, self._choices.episodes or episodes, seed)
        except UsageError as error:
            self.notes.append(f"{job.name if job else folder.name} was not tested: {error}")
            return {}


def _training(behavior: Path) -> tuple[dict[int, float], float | None]:
    events = EventAccumulator(str(behavior), STORE_EVERYTHING_SIZE_GUIDANCE, purge_orphaned_data=False).Reload()

    def series(tag: str) -> dict[int, float]:
        """Where a resumed run repeated a step, the later value counts."""
        points = events.Scalars(tag) if tag in events.Tags()["scalars"] else []
        return {point.step: point.value for point in sorted(points, key=lambda point: point.step)}

    curve = series(_REWARD)
    return curve, next(reversed((series(RECENT_REWARD) or curve).values()), None)


def _apart_from_seed(configuration: dict[str, Any]) -> str:
    parts = [
        configuration[name] for name in ("behaviors", "default_settings", "env_settings", "environment_parameters")
    ]
    text = json.dumps([*parts, configuration["checkpoint_settings"]["initialize_from"]])
    return re.sub(r'"(seed|base_port)": -?\d+', "", text)  # samplers have seeds too


def _with_distinct_labels(groups: list[Group]) -> list[Group]:
    counts = Counter(group.label for group in groups)
    for group in groups:
        if counts[group.label] > 1:
            group.label += f" ({Path(*group.runs[0].folder.parts[-3:])})"
    return groups
