"""Steps Rooms with no learner: taskset -c 0 ./run python benchmarks/rooms_speed.py"""

import time

import avrl
import numpy as np
from mlagents_envs.base_env import ActionTuple

AGENTS, STEPS = 32, 1500
THREE = {"distractors": 2, "distractor_sound": "generated"}
CASES = {
    "default": {},
    "three sources, walls": THREE | {"acoustics": "walls"},
    "three sources, path": THREE | {"acoustics": "path"},
    "three moving sources, path, noise, ear delay": THREE
    | {"acoustics": "path", "target_speed": 2, "noise": 0.01, "ear_delay": 0.65},
}


def decisions_per_second(options: dict) -> float:
    env = avrl.make("rooms", AGENTS, **options)
    actions = np.random.default_rng(0).choice(4, (2 * STEPS, AGENTS, 1), p=[0.6, 0, 0.2, 0.2])
    env.reset()
    for half in (actions[:STEPS], actions[STEPS:]):  # the first compiles and warms up
        start = time.perf_counter()
        for action in half:
            env.set_actions("Seeker", ActionTuple(discrete=action))
            env.step()
    return AGENTS * STEPS / (time.perf_counter() - start)


if __name__ == "__main__":
    for name, options in CASES.items():
        print(f"{name:46}{decisions_per_second(options):8,.0f}/s", flush=True)
