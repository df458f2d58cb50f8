"""Turns test episodes into figures."""

import math
from statistics import fmean
from typing import Any

from avrl.experiments.playing import Episode

_Z_95 = 1.959964


def summarize(episodes: list[Episode]) -> dict[str, Any]:
    def mean_of(name: str) -> float | None:
        values = [episode.figures[name] for episode in episodes if name in episode.figures]
        return fmean(values) if values else None

    success, judged = mean_of("success"), sum("success" in episode.figures for episode in episodes)
    return {
        "episodes": len(episodes),
        "success_rate": success,
        "success_interval": None if success is None else wilson_interval(success, judged),
        "spl": mean_of("spl"),
        "sna": mean_of("sna"),
        "mean_reward": fmean(episode.reward for episode in episodes),
        "mean_decisions": fmean(episode.decisions for episode in episodes),
    }


def wilson_interval(rate: float, count: int) -> tuple[float, float]:
    """The 95% interval of a proportion. Unlike the normal one, it holds near 0 and 1."""
    weight = _Z_95**2 / count
    centre, radius = rate + weight / 2, math.sqrt(weight * (rate * (1 - rate) + weight / 4))
    return max((centre - radius) / (1 + weight), 0.0), min((centre + radius) / (1 + weight), 1.0)


def describe(summary: dict[str, Any]) -> dict[str, str]:
    """The figures that the game gave, as text under their headings."""
    texts = {"Episodes": str(summary["episodes"])}
    if summary["success_rate"] is not None:
        texts["Success"] = f"{summary['success_rate']:.1%}"
        texts["95% interval"] = "{:.1%} to {:.1%}".format(*summary["success_interval"])
    texts |= {name.upper(): f"{summary[name]:.3f}" for name in ("spl", "sna") if summary[name] is not None}
    return texts | {"Mean reward": f"{summary['mean_reward']:.4g}", "Decisions": f"{summary['mean_decisions']:.1f}"}
