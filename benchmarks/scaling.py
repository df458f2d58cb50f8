"""Times what else a user waits for, small and large: ./run python benchmarks/scaling.py"""

import subprocess
import time

from avrl.config.files import merged
from compare import PPO
from running import shipped, train

LSTM = {"network_settings": {"memory": {"sequence_length": 32}}}
#: Changes to the settings, flags, and decisions to run for.
VARIATIONS: dict[str, tuple[dict, tuple, int]] = {
    "16 agents": ({}, (), 16_384),
    "1 agent": ({}, ("--num-areas", 1), 8192),
    "256 agents": ({}, ("--num-areas", 256), 16_384),
    "10x the buffer": ({"hyperparameters": {"buffer_size": 20_480}, "summary_freq": 20_480}, (), 61_440),
    "168x168 camera": ({}, ("--env-args", "--camera-size", 168), 8192),
    "1,600 samples x 4": ({}, ("--env-args", "--samples", 1600, "--history", 4), 16_384),
    "LSTM": (LSTM, (), 16_384),
    "fp32": ({"hyperparameters": {"precision": "fp32"}}, (), 16_384),
}


def seconds_for(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    print(f"{'avrl --help':34} {min(seconds_for('avrl', '--help') for _ in range(5)):.2f} s")
    with train("avrl train", shipped("search.yaml"), "--max-steps", 1) as run:
        print(f"{'avrl train: start, export and exit':34} {run.seconds:.1f} s")
        for episodes in (1, 200):
            seconds = seconds_for("avrl", "eval", run.folder, "--episodes", episodes)
            print(f"{f'avrl eval, {episodes} untrained episodes':34} {seconds:.1f} s", flush=True)
    for name, (changes, flags, steps) in VARIATIONS.items():
        with train("avrl train", {"behaviors": {"Seeker": merged(PPO, changes, {"max_steps": steps})}}, *flags) as run:
            print(f"{name:34}{run.decisions_per_second():6,.0f}/s, peak {run.peak_bytes / 1e6:,.0f} MB", flush=True)


if __name__ == "__main__":
    main()
