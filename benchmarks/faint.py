"""Asks each trainer, and its stock twin, which side a faint noise is on.

./run python benchmarks/faint.py [--seeds 1 2 3 4 5]
"""

import argparse
import contextlib
import io
import tempfile
from concurrent.futures import ThreadPoolExecutor

import avrl
import numpy as np
from avrl.audio.marks import marked
from avrl.envs.lockstep import Advance, LockstepEnv
from avrl.envs.player.serve import serve
from avrl.envs.seeker import vector_sensor
from avrl.envs.teams import Teams
from mlagents_envs.base_env import ActionSpec, BehaviorSpec

STEPS = 3000
ON_POLICY = {"batch_size": 64, "buffer_size": 256, "learning_rate": 1e-3}
OFF_POLICY = {"batch_size": 64, "buffer_init_steps": 256, "steps_per_update": 8, "learning_rate": 1e-3}
SELF_PLAY = {"self_play": {"save_steps": 500, "swap_steps": 250, "team_change": 1000}}
#: By `trainer_type`, without its av_.
CASES = {
    "ppo": {"hyperparameters": ON_POLICY},
    "dqn": {"hyperparameters": OFF_POLICY | {"epsilon_test": 0}},
    "sac": {"hyperparameters": OFF_POLICY | {"init_entcoef": 0.1}},
    "poca": {"hyperparameters": ON_POLICY},
}
CASES |= {f"{name} with self-play": CASES[name] | SELF_PLAY for name in ("ppo", "sac", "poca")}


class Faint(LockstepEnv):
    """The noise is 46 dB below full scale in one ear, and a third of that in the other."""

    def __init__(self, agents, seed, channels):
        super().__init__(
            BehaviorSpec([vector_sensor("AudioSensor_2ch", 100)], ActionSpec(0, (2,))), agents, seed, channels
        )
        self._sides = np.zeros(agents, int)

    def _start(self, agents, rngs, parameters):
        self._sides[agents] = [rng.integers(2) for rng in rngs]
        gains = np.where(self._sides[agents, None] == [0, 1], 0.005, 0.005 / 3)
        noise = np.array([rng.standard_normal((2, 50)) for rng in rngs]) * gains[:, :, None]
        return [marked(np.float32(noise.reshape(-1, 100) / 2 + 0.5), 100)]

    def _advance(self, actions):
        self._right, done = actions.discrete[:, 0] == self._sides, np.ones(self.num_agents, bool)
        silence = np.full((self.num_agents, 100), 0.5, np.float32)
        return Advance([silence], np.float32(2 * self._right - 1), done, ~done)

    def _figures(self, agents, ended):
        return {agent: {"success": float(self._right[agent])} for agent in agents}


def in_teams(agents, seed, channels):
    return Teams(Faint(2 * agents, seed, channels))


def train(prefix: str, case: str, seed: int, folder: str, **flags):
    """Against a player, as against the Editor."""
    settings = CASES[case] | {"trainer_type": prefix + case.split()[0], "max_steps": STEPS, "summary_freq": 500}
    with ThreadPoolExecutor(1) as thread:
        thread.submit(serve, in_teams if "self_play" in settings else Faint, patience=60)
        return avrl.train({"default_settings": settings}, "editor", results_dir=folder, seed=seed, **flags)


def score(run, seed: int) -> float:
    """Of the likeliest action, on 1,000 noises."""
    policy, game = avrl.load(run, deterministic=True), Faint(1000, 2**30 + seed, [])
    game.reset()
    game.set_actions(game.behavior, policy.act(game.get_steps(game.behavior)[0]))
    game.step()
    return float(np.mean([figures["success"] for figures in game.figures.values()]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    seeds, quiet = parser.parse_args().seeds, io.StringIO()
    for case, prefix in ((case, prefix) for case in CASES for prefix in ("av_", "") if prefix or case != "dqn"):
        scores = []
        for seed in seeds:
            with (
                tempfile.TemporaryDirectory() as folder,
                contextlib.redirect_stdout(quiet),
                contextlib.redirect_stderr(quiet),
            ):
                scores.append(score(train(prefix, case, seed, folder), seed))
        print(f"{prefix + case:24}", *(f"{rate:6.1%}" for rate in scores), flush=True)


if __name__ == "__main__":
    main()
