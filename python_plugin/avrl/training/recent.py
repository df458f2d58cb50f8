"""Scores a run as it trains, without favouring short episodes."""

import math
from collections import deque
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from statistics import fmean

RECENT_REWARD = "Environment/Reward of the Last 100 Episodes"
AGENT_REWARD = "Environment/Reward by Agent"
UNFINISHED = "Environment/Agents in Their First Episode"
_RECENT = 100  # episodes


@dataclass(eq=False)
class _Lane:
    """One agent's episodes. A game may give an agent a new id for each."""

    episodes: deque[Mapping[str, float]] = field(default_factory=lambda: deque(maxlen=_RECENT))
    rewards: list[float] = field(default_factory=list)  # since the last summary, or else the one before it
    is_stale: bool = False


class RecentScores:
    """Where wins end sooner than timeouts, the latest episodes to end are mostly wins at first.

    So each agent counts equally, by its own latest episodes, and there is no score until every agent has finished one.
    """

    def __init__(self) -> None:
        self._lanes: list[_Lane] = []
        self._busy: dict[Hashable, _Lane] = {}
        self._free: list[_Lane] = []

    def start(self, agent: Hashable) -> _Lane:
        if agent not in self._busy:
            if not self._free:
                self._lanes.append(_Lane())
                self._free.append(self._lanes[-1])
            self._busy[agent] = self._free.pop(0)
        return self._busy[agent]

    def finish(self, agent: Hashable, figures: Mapping[str, float]) -> None:
        """`figures` has `reward`, and whatever else the game reported."""
        lane = self.start(agent)
        lane.episodes.append(figures)
        lane.rewards, lane.is_stale = [] if lane.is_stale else lane.rewards, False
        lane.rewards.append(figures["reward"])
        self._free.append(self._busy.pop(agent))

    def abandon(self) -> None:
        """The game has been reset."""
        self._free, self._busy = list(self._lanes), {}

    @property
    def unfinished(self) -> int:
        return sum(not lane.episodes for lane in self._lanes)

    def latest(self, name: str) -> tuple[float, int] | None:
        """A figure's mean over about the last 100 episodes, and their number."""
        share = math.ceil(_RECENT / max(len(self._lanes), 1))
        lanes = [[episode[name] for episode in lane.episodes if name in episode][-share:] for lane in self._lanes]
        return (fmean(map(fmean, lanes)), sum(map(len, lanes))) if lanes and all(lanes) else None

    def summary(self) -> dict[str, float]:
        """Under TensorBoard's names."""
        values: dict[str, float] = {UNFINISHED: self.unfinished}
        if latest := self.latest("reward"):
            values |= {RECENT_REWARD: latest[0], AGENT_REWARD: fmean(fmean(lane.rewards) for lane in self._lanes)}
        for lane in self._lanes:
            lane.rewards, lane.is_stale = lane.rewards[-1:], True
        return values
