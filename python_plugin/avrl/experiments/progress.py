"""Shows a run's progress, from the statistics that its trainers report."""

import time
from collections import deque
from statistics import fmean

from mlagents.trainers.settings import RunOptions
from mlagents.trainers.stats import StatsPropertyType, StatsSummary, StatsWriter
from mlagents_envs.side_channel.stats_side_channel import StatsAggregationMethod
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from avrl.envs.scoring import STATS

_RECENT = 100  # episodes
_REDRAW = 0.2  # seconds


class BehaviorProgress:
    def __init__(self, bar: Progress, name: str, total: int | None) -> None:
        self.task = bar.add_task(name, total=total, status="")
        self.successes: deque[float] = deque(maxlen=_RECENT)
        self.rewards: deque[float] = deque(maxlen=_RECENT)
        self.step, self.first_step = 0, -1
        self.began = self.latest = time.perf_counter()

    def reach(self, step: int) -> None:
        self.step, self.latest = step, time.perf_counter()
        if self.first_step < 0:
            self.first_step = step

    @property
    def score(self) -> str:
        if self.successes:
            return f"{fmean(self.successes):.0%} success"
        return f"mean reward {fmean(self.rewards):.4g}" if self.rewards else "no episode finished"

    @property
    def status(self) -> str:
        speed = (self.step - self.first_step) / (self.latest - self.began or 1)
        return f"{self.step:,} decisions, {speed:,.0f}/s, {self.score}"


class ProgressWriter(StatsWriter):
    """A bar for each behaviour on a terminal; a line at each summary in a log."""

    def __init__(self, options: RunOptions) -> None:
        self._endless = options.checkpoint_settings.inference
        name, status = (TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[status]}"))
        console = Console(stderr=True)
        self.bar = Progress(
            name, BarColumn(), status, TimeRemainingColumn(), console=console, transient=True, auto_refresh=False
        )
        self.behaviors: dict[str, BehaviorProgress] = {}
        self._drawn = 0.0

    def add_property(self, category: str, property_type: StatsPropertyType, value: dict) -> None:
        if property_type == StatsPropertyType.HYPERPARAMETERS:
            self.behaviors[category] = BehaviorProgress(
                self.bar, category, None if self._endless else value["max_steps"]
            )

    def on_add_stat(
        self,
        category: str,
        key: str,
        value: float,
        aggregation: StatsAggregationMethod = StatsAggregationMethod.AVERAGE,
    ) -> None:
        behavior = self.behaviors[category]
        if key == STATS["success"]:
            behavior.successes.append(value)
        elif key == "Environment/Cumulative Reward":
            behavior.rewards.append(value)
        elif key == "Step":
            behavior.reach(int(value))
            if behavior.latest - self._drawn > _REDRAW:
                self._drawn = behavior.latest
                self.bar.update(behavior.task, completed=value, status=behavior.status, refresh=True)

    def write_stats(self, category: str, values: dict[str, StatsSummary], step: int) -> None:
        if not self.bar.console.is_terminal:
            self.bar.console.out(f"{category}: {self.behaviors[category].status}", highlight=False)
