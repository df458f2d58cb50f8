"""What the Gymnasium adapter adds to the time that a trivial game takes to train.

    ./run python benchmarks/gymnasium_adapter.py

The native side plays the same copies of the same game as a `LockstepEnv`, with nothing to translate.
"""

import contextlib
import io
import logging
import tempfile
import time
from statistics import median

import avrl
import gymnasium
import numpy as np
from avrl.envs import gymnasium_game
from avrl.envs.lockstep import AGENT, Advance, LockstepEnv
from avrl.envs.seeker import vector_sensor
from mlagents_envs.base_env import ActionSpec, BehaviorSpec

STEPS, ROUNDS = 50_000, 7


class Walk(gymnasium.Env):
    """Walk to the right."""

    observation_space, action_space = gymnasium.spaces.Box(-50, 50, (4,)), gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.place, self.steps = np.zeros(4, np.float32), 0
        return self.place, {}

    def step(self, action):
        self.place[0] += 1 if action else -1
        self.steps += 1
        return self.place, float(action), False, self.steps == 50, {}


class NativeWalk(LockstepEnv):
    behavior = AGENT

    def __init__(self, make, declared, num_agents, seed, side_channels):
        super().__init__(
            BehaviorSpec([vector_sensor("observation", 4)], ActionSpec(0, (2,))), num_agents, seed, side_channels
        )
        self._games = [Walk() for _ in range(num_agents)]

    def _start(self, agents, rngs, parameters):
        return [np.array([self._games[agent].reset()[0] for agent in agents])]

    def _advance(self, actions):
        steps = [game.step(action) for game, action in zip(self._games, actions.discrete[:, 0].tolist(), strict=True)]
        seen, rewards, ended, truncated, _ = zip(*steps, strict=True)
        return Advance([np.array(seen)], np.array(rewards, np.float32), np.array(ended), np.array(truncated))

    def _figures(self, agents, ended):
        return {}


def seconds_with(kind: type) -> float:
    gymnasium_game.GymnasiumEnv, quiet = kind, io.StringIO()
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(quiet), contextlib.redirect_stderr(quiet):
        start = time.process_time()
        avrl.train(env=Walk, results_dir=folder, max_steps=STEPS, seed=1)
        return time.process_time() - start


def main() -> None:
    logging.disable(logging.WARNING)
    kinds = gymnasium_game.GymnasiumEnv, NativeWalk
    seconds_with(kinds[0])  # for the imports
    # In turns, so that a change in the machine's load falls on both alike.
    rounds = [[seconds_with(kind) for kind in kinds] for _ in range(ROUNDS)]
    adapted, native = map(median, zip(*rounds, strict=True))
    added = sorted(first / second - 1 for first, second in rounds)
    print(f"{STEPS:,} decisions take {native:.2f} s of CPU natively and {adapted:.2f} s through Gymnasium.")
    print(f"The adapter adds {median(added):.1%} ({added[0]:.1%} to {added[-1]:.1%}).")


if __name__ == "__main__":
    main()
