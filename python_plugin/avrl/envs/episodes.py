"""Follows the episodes of any game from its steps."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
from mlagents_envs.base_env import DecisionSteps, TerminalSteps
from mlagents_envs.side_channel.stats_side_channel import EnvironmentStats

from avrl.envs.scoring import STATS, Scene

#: By behaviour, as the game names it.
Steps = Mapping[str, tuple[DecisionSteps, TerminalSteps]]


def behavior_of(name: str) -> str:
    """Without its team."""
    return name.partition("?")[0]


@dataclass(eq=False)
class Episode:
    behavior: str
    agent: int
    reward: float = 0.0
    last_reward: float = 0.0  # with its team's
    decisions: int = 0
    is_over: bool = False
    is_cut_short: bool = False  # by a test that would not wait for it
    is_unclear: bool = False  # whether the game reported outcomes that could not be told apart
    figures: dict[str, float] = field(default_factory=dict)  # those of `STATS` that the game reported
    scene: Scene | None = None  # at the last decision of one of our searches
    path: list[np.ndarray] = field(default_factory=list)  # in that scene, a place for each decision

    def follow(self, scene: Scene | None) -> None:
        if scene:
            self.scene = scene
            self.path.append(scene.place)


class Episodes:
    def __init__(self) -> None:
        self.playing: dict[tuple[str, int], Episode] = {}

    def follow(self, steps: Steps, reported: EnvironmentStats) -> Iterator[Episode]:
        """Yields each episode as it starts, and again once it `is_over`."""
        # A game reports an outcome as it ends an episode, so they come in the same order, within one behaviour.
        endings = [len(finished) for _, finished in steps.values() if len(finished)]
        outcomes = {name: [value for value, _ in reported.get(stat, ())] for name, stat in STATS.items()}
        outcomes = {name: values for name, values in outcomes.items() if values and len(values) == sum(endings)}
        is_clear = {name: iter(values) for name, values in outcomes.items() if 1 in (len(endings), len(set(values)))}
        for behavior, (deciding, finished) in steps.items():
            rewards = finished.reward.tolist(), (finished.reward + finished.group_reward).tolist()
            for agent, reward, with_team in zip(finished.agent_id.tolist(), *rewards, strict=True):
                figures = {name: next(values) for name, values in is_clear.items()}
                if episode := self.playing.pop((behavior, agent), None):
                    episode.reward, episode.figures, episode.is_over = episode.reward + reward, figures, True
                    episode.last_reward = with_team
                    episode.is_unclear = "success" not in figures and bool(reported.get(STATS["success"]))
                    yield episode
            for agent, reward in zip(deciding.agent_id.tolist(), deciding.reward.tolist(), strict=True):
                if not (episode := self.playing.get((behavior, agent))):
                    episode = self.playing[behavior, agent] = Episode(behavior, agent)
                    yield episode
                episode.reward += reward
                episode.decisions += 1
