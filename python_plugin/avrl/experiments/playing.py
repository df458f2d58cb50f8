"""Plays test episodes in any game."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from mlagents_envs.base_env import BaseEnv
from mlagents_envs.side_channel.stats_side_channel import StatsSideChannel

from avrl.envs.lockstep import LockstepEnv
from avrl.envs.scoring import STATS, Scene
from avrl.errors import UsageError
from avrl.experiments.model import ModelPlayer
from avrl.experiments.trials import Trial

_TEST_SEEDS = 2**30  # added to a test's seed, so no test replays the episodes of a run with the same one


def seed_for_tests(seed: int) -> int:
    return _TEST_SEEDS + seed % _TEST_SEEDS


@dataclass
class Episode:
    reward: float = 0.0
    decisions: int = 0
    figures: dict[str, float] = field(default_factory=dict)  # those of `STATS` that the game reported
    scene: Scene | None = None  # at the last decision of one of our searches
    path: list[np.ndarray] = field(default_factory=list)  # in that scene, a place for each decision

    def follow(self, scene: Scene | None) -> None:
        if scene:
            self.scene = scene
            self.path.append(scene.place)


class Players(dict[str, ModelPlayer]):
    """Loads each behaviour's model when it first appears, which in Unity may be well into the game."""

    def __init__(self, target: Path, world: BaseEnv, seed: int, trial: Trial) -> None:
        self._target, self._world, self._settings = target, world, (seed, trial)

    def __missing__(self, behavior: str) -> ModelPlayer:
        path = self._target / f"{behavior.split('?')[0]}.onnx" if self._target.is_dir() else self._target
        if not path.is_file():
            raise UsageError(f"There is no model {path}. Give the folder of a run that has saved one for this game.")
        self[behavior] = ModelPlayer(path, self._world.behavior_specs[behavior], *self._settings)
        return self[behavior]


def play(world: BaseEnv, players: Mapping[str, ModelPlayer], stats: StatsSideChannel, count: int) -> Iterator[Episode]:
    """Yields the first `count` episodes to start. The first to finish would be mostly short ones, which succeed."""
    playing: dict[tuple[str, int], Episode | None] = {}  # None once enough have started
    started = 0
    stats.get_and_reset_stats()
    world.reset()
    while started < count or any(playing.values()):
        steps = {behavior: world.get_steps(behavior) for behavior in world.behavior_specs}
        # A game reports an outcome as it ends an episode, so they come in the same order.
        reported, endings = stats.get_and_reset_stats(), sum(len(finished) for _, finished in steps.values())
        outcomes = {name: iter(reported[stat]) for name, stat in STATS.items() if len(reported[stat]) == endings}
        for behavior, (deciding, finished) in steps.items():
            players[behavior].forget(finished.agent_id.tolist())
            for agent, reward in zip(finished.agent_id.tolist(), finished.reward.tolist(), strict=True):
                figures = {name: next(values)[0] for name, values in outcomes.items()}
                if episode := playing.pop((behavior, agent), None):
                    episode.reward, episode.figures = episode.reward + reward, figures
                    yield episode
            for agent, reward in zip(deciding.agent_id.tolist(), deciding.reward.tolist(), strict=True):
                if (behavior, agent) not in playing:
                    playing[behavior, agent] = Episode() if started < count else None
                    started += 1
                if episode := playing[behavior, agent]:
                    episode.reward += reward
                    episode.decisions += 1
                    episode.follow(world.scene(agent) if isinstance(world, LockstepEnv) else None)
            if len(deciding):
                world.set_actions(behavior, players[behavior].act(deciding))
        world.step()
