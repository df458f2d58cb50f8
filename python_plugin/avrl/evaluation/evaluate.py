"""Tests a model in one or several ways, on the same episodes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from mlagents_envs.side_channel.stats_side_channel import StatsSideChannel
from rich.console import Console
from rich.progress import track

from avrl.envs.episodes import Episode
from avrl.envs.teams import lockstep_of
from avrl.evaluation.player import NoSuchSenseError, Players
from avrl.evaluation.playing import AGENTS, play, seed_for_tests
from avrl.evaluation.scores import Score
from avrl.evaluation.setup import Setup
from avrl.evaluation.trials import Trial
from avrl.evaluation.versus import Match


@dataclass(frozen=True)
class Evaluation(Score):
    """A score, with the game that was played for it."""

    game: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    lessons: dict[str, str] = field(default_factory=dict)
    by_ear: dict[str, Score] = field(default_factory=dict)
    match: Match | None = None


def run_trials(
    setup: Setup,
    trials: Mapping[str, Trial],
    episodes: int,
    seed: int,
    optional: bool = False,
    max_decisions: int | None = None,
) -> Iterator[tuple[str, list[Episode]]]:
    """If they are `optional`, trials of a sense that the agent lacks are left out."""
    seed, stats, console = seed_for_tests(seed), StatsSideChannel(), Console(stderr=True)
    with setup.open(min(episodes, AGENTS), seed, [stats]) as world:
        for name, trial in trials.items():
            if lockstep := lockstep_of(world):
                lockstep.reseed(seed)
            finished = play(world, Players(setup, world, seed, trial), stats, episodes, max_decisions)
            shown = track(finished, name, episodes, console=console, transient=True, disable=not console.is_terminal)
            try:
                yield name, list(shown)
            except NoSuchSenseError:
                if not optional:
                    raise
