"""What a report is about: runs, in groups that differ only in their seed."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from avrl.experiments.scores import wilson_interval
from avrl.experiments.study.description import Published
from avrl.experiments.trials import TRIALS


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
