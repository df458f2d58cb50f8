"""Plays test episodes in any game."""

import copy
from collections import Counter
from collections.abc import Iterator

from mlagents_envs.base_env import BaseEnv
from mlagents_envs.side_channel.stats_side_channel import StatsSideChannel

from avrl.envs.episodes import Episode, Episodes
from avrl.envs.lockstep import LockstepEnv
from avrl.envs.teams import lockstep_of
from avrl.evaluation.player import Players

AGENTS = 16
_TEST_SEEDS = 2**30  # added to a test's seed, so no test replays the episodes of a run with the same one
_PATIENCE = 5000  # decisions of one episode, in a game that is not known to have a timeout


def seed_for_tests(seed: int) -> int:
    return _TEST_SEEDS + seed % _TEST_SEEDS


def longest_episode(world: BaseEnv, max_decisions: int | None) -> float:
    return max_decisions or (float("inf") if (lockstep := lockstep_of(world)) and lockstep.has_timeout else _PATIENCE)


def play(
    world: BaseEnv, players: Players, stats: StatsSideChannel, count: int, max_decisions: int | None = None
) -> Iterator[Episode]:
    """Yields up to `count` episodes of each behaviour. They are chosen as they start, since short ones finish first.

    In lockstep each agent has a fixed share of them, so that every policy plays the same ones.
    An episode that is cut short goes on unscored, so its agent may not reach its share.
    """
    lockstep, limit = world if isinstance(world, LockstepEnv) else None, longest_episode(world, max_decisions)
    agents = lockstep.num_agents if lockstep else 1
    episodes, started, scored, stuck = Episodes(), Counter[tuple[str, int]](), set[Episode](), set[Episode]()
    stats.get_and_reset_stats()
    world.reset()
    while True:
        if getattr(world, "was_reset", False):
            started.subtract((episode.behavior, episode.agent % agents) for episode in scored)
            episodes, scored, stuck = Episodes(), set(), set()
        steps = {behavior: world.get_steps(behavior) for behavior in world.behavior_specs}
        if steps and not players:
            players.require_senses()
        for episode in episodes.follow(steps, stats.get_and_reset_stats()):
            share = episode.behavior, episode.agent % agents
            if not episode.is_over and started[share] < len(range(share[1], count, agents)):
                started[share] += 1
                scored.add(episode)
            elif episode in scored:
                scored.remove(episode)
                yield episode
            stuck.discard(episode)
        for episode in [episode for episode in episodes.playing.values() if episode in scored]:
            episode.follow(lockstep and lockstep.scene(episode.agent))
            if episode.decisions > limit:
                episode.decisions, episode.is_cut_short = episode.decisions - 1, True
                scored.remove(episode)
                stuck.add(episode)
                yield copy.copy(episode)
        if started and not scored:
            totals = Counter(behavior for behavior, _ in started.elements())
            if stuck or max(totals.values(), default=0) >= count:
                return
        for behavior, (deciding, finished) in steps.items():
            players[behavior].finish(finished)
            if len(deciding):
                world.set_actions(behavior, players[behavior].act(deciding))
        world.step()
