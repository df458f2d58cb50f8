"""`avrl eval`: tests a model in one or several ways, on the same episodes."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from mlagents_envs.side_channel.stats_side_channel import StatsSideChannel
from rich.console import Console
from rich.progress import track
from rich.table import Table

from avrl.envs.lockstep import LockstepEnv
from avrl.experiments.games import Game
from avrl.experiments.model import NotStereoError
from avrl.experiments.playing import Episode, Players, play, seed_for_tests
from avrl.experiments.scores import describe
from avrl.experiments.trials import Trial

_AGENTS = 16


def evaluate(
    target: Path, game: Game, trials: Mapping[str, Trial], episodes: int, seed: int, optional: bool = False
) -> Iterator[tuple[str, list[Episode]]]:
    """`target` is a run's folder or a model. If `optional`, a mono game leaves out the trials that need stereo."""
    seed, stats, console = seed_for_tests(seed), StatsSideChannel(), Console(stderr=True)
    with closing(game.open(min(episodes, _AGENTS), seed, [stats])) as world:
        for name, trial in trials.items():
            if isinstance(world, LockstepEnv):
                world.reseed(seed)
            finished = play(world, Players(target, world, seed, trial), stats, episodes)
            shown = track(finished, name, episodes, console=console, transient=True, disable=not console.is_terminal)
            try:
                yield name, list(shown)
            except NotStereoError:
                if not optional:
                    raise


def show(summaries: Mapping[str, dict[str, Any]]) -> None:
    rows = {name: describe(summary) for name, summary in summaries.items()}
    first = next(iter(rows.values()))
    if len(rows) == 1:
        print("\n".join(f"{heading:<14}{text}" for heading, text in first.items()))
        return
    headings = [heading for heading in first if heading != "Episodes"]
    table = Table("Test", *headings, box=None, pad_edge=False, title=f"{first['Episodes']} episodes each")
    for name, texts in rows.items():
        table.add_row(name, *(texts.get(heading) for heading in headings))
    Console().print(table)
