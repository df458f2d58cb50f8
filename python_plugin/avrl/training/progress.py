"""Scores a run from its game's steps, and shows how far it is."""

import time
from collections import defaultdict
from dataclasses import dataclass, field

from mlagents.trainers.stats import StatsPropertyType, StatsSummary, StatsWriter
from mlagents_envs.side_channel.stats_side_channel import EnvironmentStats, StatsAggregationMethod
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from avrl.envs.episodes import Episode, Episodes, Steps, behavior_of
from avrl.training.recent import RecentScores

_REDRAW = 0.2  # seconds


@dataclass
class _Pace:
    task: TaskID
    step: int = 0
    first_step: int | None = None
    began: float = field(default_factory=time.perf_counter)
    seconds: float = 0


class RunProgress(StatsWriter):
    """A bar for each behaviour on a terminal; a line at each summary in a log.

    It comes before the other writers, as it adds its scores to each summary.
    """

    def __init__(self, is_endless: bool) -> None:
        name, status = (TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[status]}"))
        columns = name, BarColumn(), status, TimeRemainingColumn()
        self.bar = Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False)
        self._is_endless, self._drawn = is_endless, 0.0
        self._ratings: dict[str, float | None] = {}  # in self-play, where the teams' rewards say nothing
        self._paces: dict[str, _Pace] = {}
        self._episodes, self._scores = Episodes(), defaultdict[str, RecentScores](RecentScores)

    def follow(self, steps: Steps, reported: EnvironmentStats) -> list[Episode]:
        """Returns the episodes that have just finished."""
        finished = []
        for episode in self._episodes.follow(steps, reported):
            scores = self._scores[behavior_of(episode.behavior)]
            if episode.is_over:
                scores.finish(episode.agent, episode.figures | {"reward": episode.reward})
                finished.append(episode)
            else:
                scores.start(episode.agent)
        return finished

    def forget(self) -> None:
        """The game has been reset."""
        self._episodes.playing.clear()
        for scores in self._scores.values():
            scores.abandon()

    def add_property(self, category: str, property_type: StatsPropertyType, value: dict) -> None:
        if property_type == StatsPropertyType.HYPERPARAMETERS:
            total = None if self._is_endless else value["max_steps"]
            self._paces[category] = _Pace(self.bar.add_task(category, total=total, status=""))
            if value["self_play"]:
                self._ratings.setdefault(category, None)

    def on_add_stat(self, category: str, key: str, value: float, aggregation: object = None) -> None:
        if key == "Self-play/ELO":
            self._ratings[category] = value
        if key != "Step" or not (pace := self._paces.get(category)):
            return
        now = time.perf_counter()
        pace.step, pace.seconds = int(value), now - pace.began
        pace.first_step = pace.step if pace.first_step is None else pace.first_step
        if self.bar.console.is_terminal and now - self._drawn > _REDRAW:
            self._drawn = now
            self.bar.update(pace.task, completed=value, status=self._status(category), refresh=True)

    def write_stats(self, category: str, values: dict[str, StatsSummary], step: int) -> None:
        for name, value in self._scores[category].summary().items() if category not in self._ratings else ():
            values[name] = StatsSummary([value], StatsAggregationMethod.MOST_RECENT)
        if not self.bar.console.is_terminal:
            self.bar.console.out(f"{category}: {self._status(category)}", highlight=False)

    def results(self) -> dict[str, str]:
        """A sentence for each behaviour that has played."""
        played = {name: pace for name, pace in self._paces.items() if pace.step}
        return {name: f"{name}, in {pace.seconds:.0f} s: {self._status(name, True)}." for name, pace in played.items()}

    def _status(self, name: str, in_full: bool = False) -> str:
        pace, scores = self._paces[name], self._scores[name]
        success, reward = scores.latest("success"), scores.latest("reward")
        score = f"no score until {scores.unfinished:,} more of its agents finish an episode"
        if name in self._ratings:
            score = "no game decided" if (rating := self._ratings[name]) is None else f"ELO {rating:.0f}"
        elif latest := success or reward:
            score = f"{latest[0]:.0%} success" if success else f"mean reward {latest[0]:.4g}"
            score += f" over its last {latest[1]:,} episodes" * in_full
        return f"{pace.step:,} decisions, {(pace.step - (pace.first_step or 0)) / (pace.seconds or 1):,.0f}/s, {score}"
