"""The report's tables: as text for the page, and as numbers for CSV."""

import csv
import io
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any

from avrl.evaluation.trials import AS_TRAINED
from avrl.studies.report.groups import Group

Row = dict[str, Any]
_FIGURES = ("episodes", "success_rate", "spl", "sna", "mean_reward", "mean_decisions")


def test_rows(groups: list[Group]) -> Iterator[Row]:
    for group in groups:
        for trial in group.trials:
            rates = [test.score.success_rate for test in group.tests(trial)]
            row = {"Condition": group.label, "Test": trial} | group.pooled(trial).texts()
            if len(rates) > 1 and None not in rates:
                row["By seed"] = ", ".join(f"{rate:.0%}" for rate in rates)
            if trial == AS_TRAINED and group.published.success is not None:
                row["Published"] = f"{group.published.success:.0%}"
            yield row


def training_rows(groups: list[Group]) -> Iterator[Row]:
    for group in groups:
        steps = max(run.steps for run in group.runs)
        row = {"Condition": group.label, "Game": group.game, "Runs": len(group.runs), "Decisions": f"{steps:,}"}
        if rewards := [run.final_reward for run in group.runs if run.final_reward is not None]:
            row |= {"Mean reward": f"{fmean(rewards):.4g}", "By seed": ", ".join(f"{reward:.4g}" for reward in rewards)}
        if group.published.reward is not None:
            row["Published"] = f"{group.published.reward:g}"
        yield row


def run_records(groups: list[Group]) -> Iterator[Row]:
    for group in groups:
        for run in group.runs:
            for trial, score in [(trial, vars(test.score)) for trial, test in run.tests.items()] or [("", {})]:
                low, high = score.get("success_interval") or (None, None)
                row = {"condition": group.label, "game": group.game, "seed": run.seed, "steps": run.steps}
                row |= {"last_100_reward": run.final_reward, "test": trial}
                row |= {name: score.get(name) for name in _FIGURES}
                yield row | {"success_low": low, "success_high": high}


def curve_records(groups: list[Group]) -> Iterator[Row]:
    for group in groups:
        for run in group.runs:
            for step, reward in run.curve.items():
                yield {"condition": group.label, "seed": run.seed, "step": step, "mean_reward": reward}


def as_csv(records: Iterable[Row]) -> bytes:
    writer = csv.writer(file := io.StringIO())
    for index, record in enumerate(records):
        writer.writerows([[*record]] * (index == 0) + [[*map(_as_text, record.values())]])
    return file.getvalue().encode("utf-8-sig")  # without the mark, Excel takes it for a local code page


def _as_text(value: Any) -> Any:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
