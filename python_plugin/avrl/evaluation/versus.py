"""Plays one model against another, in a game of two teams."""

from dataclasses import dataclass

from mlagents.trainers.behavior_id_utils import BehaviorIdentifiers
from mlagents_envs.base_env import BaseEnv
from mlagents_envs.side_channel.stats_side_channel import StatsSideChannel

from avrl.envs.episodes import Episode
from avrl.envs.teams import lockstep_of
from avrl.errors import UsageError
from avrl.evaluation.player import Player, Players
from avrl.evaluation.playing import AGENTS, play, seed_for_tests
from avrl.evaluation.scores import wilson_interval
from avrl.evaluation.setup import Setup
from avrl.evaluation.trials import Trial

#: A model in its game, and how it is tested.
Side = tuple[Setup, Trial]


@dataclass(frozen=True)
class Match:
    """As in ML-Agents' self-play, the sign of an episode's last reward says who won."""

    wins: int
    losses: int
    draws: int
    win_rate: float | None  # of the games that were decided
    win_interval: tuple[float, float] | None

    @staticmethod
    def of(episodes: list[Episode]) -> "Match":
        results = [0 if episode.is_cut_short else episode.last_reward for episode in episodes]
        wins, losses = sum(result > 0 for result in results), sum(result < 0 for result in results)
        rate = wins / (wins + losses) if wins + losses else None
        interval = None if rate is None else wilson_interval(rate, wins + losses)
        return Match(wins, losses, len(results) - wins - losses, rate, interval)


class _Rivals(Players):
    def __init__(self, own: Side, other: Side, world: BaseEnv, seed: int, team: int) -> None:
        super().__init__(own[0], world, seed, own[1])
        self._sides, self._team = [Players(setup, world, seed, trial) for setup, trial in (own, other)], team

    def is_own(self, behavior: str) -> bool:
        teams = sorted({_team_of(name) for name in self._world.behavior_specs})
        if len(teams) != 2:
            raise UsageError("--against needs a game of two teams, such as Rooms with --env-args --duel true.")
        return _team_of(behavior) == teams[self._team]

    def __missing__(self, behavior: str) -> Player:
        self[behavior] = self._sides[not self.is_own(behavior)][behavior]
        return self[behavior]

    def require_senses(self) -> None:
        for side in self._sides:
            side.require_senses()


def play_match(own: Side, other: Side, episodes: int, seed: int, max_decisions: int | None) -> list[Episode]:
    """The first side's episodes. It plays half of them as each team, and outside Unity the same games as each."""
    seed, stats, played = seed_for_tests(seed), StatsSideChannel(), []
    with own[0].open(min(episodes, AGENTS), seed, [stats]) as world:
        for team, count in enumerate(filter(None, [(episodes + 1) // 2, episodes // 2])):
            if lockstep := lockstep_of(world):
                lockstep.reseed(seed)
            rivals = _Rivals(own, other, world, seed, team)
            played += [
                each for each in play(world, rivals, stats, count, max_decisions) if rivals.is_own(each.behavior)
            ]
    return played


def _team_of(behavior: str) -> int:
    return BehaviorIdentifiers.from_name_behavior_id(behavior).team_id
