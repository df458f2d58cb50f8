"""`avrl eval`: plays test episodes and scores them."""

import math
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from mlagents_envs.base_env import BaseEnv
from mlagents_envs.side_channel import SideChannel
from mlagents_envs.side_channel.engine_configuration_channel import EngineConfig, EngineConfigurationChannel
from mlagents_envs.side_channel.stats_side_channel import StatsSideChannel
from rich.console import Console
from rich.progress import track

from avrl.envs.scoring import STATS
from avrl.envs.registry import EDITOR, in_process, make
from avrl.errors import UsageError
from avrl.experiments.model import ModelPlayer
from avrl.experiments.runs import Game, recorded_game

_AGENTS = 16
_TEST_SEEDS = 2**30  # added to a test's seed, so no test replays the episodes of a run with the same one
_Z_95 = 1.959964


@dataclass
class Episode:
    reward: float = 0.0
    decisions: int = 0
    success: float | None = None  # only if the game reports it
    spl: float | None = None


def evaluate(
    target: Path, env: str | None, env_args: list[str] | None, episodes: int, seed: int, mute: bool, blind: bool
) -> dict[str, Any]:
    """`target` is a run's folder or a model."""
    if not target.exists():
        raise UsageError(f"There is no run or model {target}. Give a folder such as results/ppo, or an .onnx file.")
    game = _game(target, env, env_args)
    seed = _TEST_SEEDS + seed % _TEST_SEEDS
    stats = StatsSideChannel()
    with closing(_open(game, min(episodes, _AGENTS), seed, stats)) as world:
        players = Players(target, world, seed, mute, blind)
        console = Console(stderr=True)
        finished = play(world, players, stats, episodes)
        shown = track(finished, "Testing", episodes, console=console, transient=True, disable=not console.is_terminal)
        return summarize(list(shown))


def play(world: BaseEnv, players: Mapping[str, ModelPlayer], stats: StatsSideChannel, count: int) -> Iterator[Episode]:
    """Yields the first `count` episodes to start. The first to finish would be mostly short ones, which succeed."""
    playing: dict[tuple[str, int], Episode | None] = {}  # None once enough have started
    started = 0
    world.reset()
    while started < count or any(playing.values()):
        steps = {behavior: world.get_steps(behavior) for behavior in world.behavior_specs}
        # A game reports an outcome as it ends an episode, so they come in the same order.
        reported, endings = stats.get_and_reset_stats(), sum(len(finished) for _, finished in steps.values())
        outcomes = [iter(reported[name] if len(reported[name]) == endings else ()) for name in (STATS["success"], STATS["spl"])]
        for behavior, (deciding, finished) in steps.items():
            players[behavior].forget(finished.agent_id.tolist())
            for agent, reward in zip(finished.agent_id.tolist(), finished.reward.tolist(), strict=True):
                success, spl = (next(values, (None,))[0] for values in outcomes)
                if episode := playing.pop((behavior, agent), None):
                    yield Episode(episode.reward + reward, episode.decisions, success, spl)
            for agent, reward in zip(deciding.agent_id.tolist(), deciding.reward.tolist(), strict=True):
                if (behavior, agent) not in playing:
                    playing[behavior, agent] = Episode() if started < count else None
                    started += 1
                if episode := playing[behavior, agent]:
                    episode.reward += reward
                    episode.decisions += 1
            if len(deciding):
                world.set_actions(behavior, players[behavior].act(deciding))
        world.step()


def summarize(episodes: list[Episode]) -> dict[str, Any]:
    successes = [episode.success for episode in episodes if episode.success is not None]
    spls = [episode.spl for episode in episodes if episode.spl is not None]
    return {
        "episodes": len(episodes),
        "success_rate": fmean(successes) if successes else None,
        "success_interval": wilson_interval(fmean(successes), len(successes)) if successes else None,
        "spl": fmean(spls) if spls else None,
        "mean_reward": fmean(episode.reward for episode in episodes),
        "mean_decisions": fmean(episode.decisions for episode in episodes),
    }


def wilson_interval(rate: float, count: int) -> tuple[float, float]:
    """The 95% interval of a proportion. Unlike the normal one, it holds near 0 and 1."""
    weight = _Z_95**2 / count
    centre, radius = rate + weight / 2, math.sqrt(weight * (rate * (1 - rate) + weight / 4))
    return max((centre - radius) / (1 + weight), 0.0), min((centre + radius) / (1 + weight), 1.0)


class Players(dict[str, ModelPlayer]):
    """Loads each behaviour's model when it first appears, which in Unity may be well into the game."""

    def __init__(self, target: Path, world: BaseEnv, seed: int, mute: bool, blind: bool) -> None:
        self._target, self._world, self._settings = target, world, (seed, mute, blind)

    def __missing__(self, behavior: str) -> ModelPlayer:
        path = self._target / f"{behavior.split('?')[0]}.onnx" if self._target.is_dir() else self._target
        if not path.is_file():
            raise UsageError(f"There is no model {path}. Give the folder of a run that has saved one for this game.")
        self[behavior] = ModelPlayer(path, self._world.behavior_specs[behavior], *self._settings)
        return self[behavior]


def _game(target: Path, env: str | None, args: list[str] | None) -> Game:
    if env:
        return Game(env, args or [])
    if target.is_dir():
        recorded = recorded_game(target)
    else:
        runs = [folder for folder in target.resolve().parents[:2] if (folder / "configuration.yaml").is_file()]
        recorded = recorded_game(runs[0]) if runs else Game("rooms", [])
    return Game(recorded.env, recorded.args + (args or []))


def _open(game: Game, agents: int, seed: int, stats: StatsSideChannel) -> BaseEnv:
    channels: list[SideChannel] = [stats]
    if found := in_process(game.env):
        return make(game.env, agents, seed, side_channels=channels, **found[1].parse_flags(game.args))
    if game.env == EDITOR:
        print("Waiting for the Unity Editor. Press Play, or test elsewhere with --env.", file=sys.stderr)
    engine = EngineConfigurationChannel()
    engine.set_configuration(EngineConfig.default_config())
    return make(game.env, agents, seed, side_channels=[*channels, engine], additional_args=game.args)
