"""Runs avrl and each peer in turn, on the same game, network size and hyperparameters, and prints the ratios.

    ./run python benchmarks/compare.py [CASE...] [--rounds 2] [--length 1]

None of avrl's aids is on. Each peer runs with its defaults and with its fastest settings. Linux only.
"""

import argparse
import json
import math
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from avrl.config.files import merged
from running import ROOMS_PLAYER, train

PEERS = Path(__file__).resolve().parent / "peers"
PLAYER = ("--env", ROOMS_PLAYER, "--num-areas", 16)
PPO = {
    "trainer_type": "av_ppo",
    "hyperparameters": {"batch_size": 128, "buffer_size": 2048, "learning_rate_schedule": "constant"},
    "time_horizon": 128,
    "summary_freq": 2048,
}
CURIOUS = merged(PPO, {"reward_signals": {"extrinsic": {}, "curiosity": {"strength": 0.02}}, "time_horizon": 64})
STOCK = CURIOUS | {"trainer_type": "ppo"}
STOCK_TUNED = merged(STOCK, {"hyperparameters": {"shared_critic": True}, "threaded": True})
LIKE_SB3_PPO = merged(PPO, {"hyperparameters": {"audio_encoder": "raw", "max_grad_norm": 0.5}})
LIKE_SB3_DQN = {
    "trainer_type": "av_dqn",
    "hyperparameters": {
        "audio_encoder": "raw",
        "buffer_size": 10_000,
        "learning_rate": 2.5e-4,
        "max_grad_norm": 10,
        "double_q": False,
        "dueling": False,
        "n_steps": 1,
        "epsilon_end": 0.05,
        "exploration_fraction": 0.1,
    },
    "summary_freq": 1024,
}
LIKE_SAMPLE_FACTORY = {
    "trainer_type": "av_ppo",
    "hyperparameters": {
        "batch_size": 1024,
        "buffer_size": 1024,
        "num_epoch": 1,
        "learning_rate": 1e-4,
        "learning_rate_schedule": "constant",
        "epsilon": 0.1,
        "shared_critic": True,
    },
    "network_settings": {"vis_encode_type": "nature_cnn", "hidden_units": 512, "num_layers": 1},
    "time_horizon": 32,
    "summary_freq": 2048,
}


class Result(NamedTuple):
    speed: float  # decisions/s
    rewards: list[tuple[int, float]]  # of episodes, by the decision at which they ended


class Side(NamedTuple):
    name: str
    steps: int
    run: Callable[[int, int], Result]


def by_config(program: str, seeker: dict, flags: tuple, steps: int, seed: int) -> Result:
    with train(program, {"behaviors": {"Seeker": seeker | {"max_steps": steps}}}, "--seed", seed, *flags) as run:
        return Result(run.decisions_per_second(), run.episodes())


def by_script(script: str, flags: list[str], steps: int, seed: int) -> Result:
    command = [sys.executable, str(PEERS / script), "--steps", str(steps), "--seed", str(seed), *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{script} failed:\n{done.stderr}")
    result = json.loads(done.stdout.splitlines()[-1])
    return Result(result["decisions_per_second"], result["episodes"])


def over_grpc(seeker: dict) -> Callable[[int, int], Result]:
    return partial(by_config, "mlagents-learn", seeker, PLAYER)


def in_process(seeker: dict, *flags: object) -> Callable[[int, int], Result]:
    return partial(by_config, "avrl train", seeker, flags)


def peer(name: str, script: str, steps: int) -> list[Side]:
    return [
        Side(name, steps, partial(by_script, script, [])),
        Side(f"{name}, tuned", steps, partial(by_script, script, ["--tuned"])),
    ]


WAY_HOME = ("--env", "my_way_home.cfg", "--num-areas", 32, "--env-args", "--audio", "off")
CASES = {
    "mlagents-learn": [
        Side("av_ppo", 30_720, over_grpc(CURIOUS)),
        Side("stock ppo", 10_240, over_grpc(STOCK)),
        Side("stock ppo, tuned", 10_240, over_grpc(STOCK_TUNED)),
    ],
    "ppo": [Side("av_ppo", 30_720, in_process(LIKE_SB3_PPO)), *peer("SB3 PPO", "sb3_ppo.py", 20_480)],
    "doom": [
        Side("av_ppo", 20_480, in_process(LIKE_SAMPLE_FACTORY, *WAY_HOME)),
        *peer("Sample Factory", "sample_factory_doom.py", 20_480),
    ],
    "dqn": [Side("av_dqn", 5120, in_process(LIKE_SB3_DQN)), *peer("SB3 DQN", "sb3_dqn.py", 3072)],
}


def curve(results: list[Result], window: int, steps: int) -> str:
    windows = defaultdict(list)
    for result in results:
        for step, reward in result.rewards:
            windows[min(math.ceil(max(step, 1) / window) * window, steps)].append(reward)
    return (
        "  ".join(f"{step // 1024}k: {fmean(rewards):.2f}" for step, rewards in sorted(windows.items()))
        or "(none finished)"
    )


def compare_speed(sides: list[Side], rounds: int, length: int) -> None:
    # In turns, so that a change in the machine's load falls on all alike.
    results = zip(*([side.run(side.steps * length, seed) for side in sides] for seed in range(rounds)), strict=True)
    speeds = []
    for side, own in zip(sides, results, strict=True):
        rates = [result.speed for result in own]
        speeds.append(median(rates))
        ratio = f"avrl is {speeds[0] / speeds[-1]:.1f}x" if len(speeds) > 1 else ""
        print(f"  {side.name:22}{speeds[-1]:7,.0f}/s ({min(rates):,.0f} to {max(rates):,.0f})  {ratio}")
        print(f"  {'':22}mean reward by {curve(list(own), 10_240 * length, side.steps * length)}", flush=True)


def compare_memory() -> None:
    """What the peak grows by when the buffer goes from 512 decisions to 20,480."""
    growth = {}
    for seeker in (CURIOUS, STOCK):
        peaks = []
        for size in (512, 20_480):
            sized = merged(seeker, {"hyperparameters": {"buffer_size": size, "num_epoch": 1}, "max_steps": size + 2048})
            with train("mlagents-learn", {"behaviors": {"Seeker": sized}}, *PLAYER) as run:
                peaks.append(run.peak_bytes / 1e6)
        growth[name := seeker["trainer_type"]] = peaks[1] - peaks[0]
        print(f"  {name:22}peak {peaks[1]:,.0f} MB, of which the buffer {growth[name]:,.0f} MB", flush=True)
    print(f"  avrl's buffer takes {growth['av_ppo'] / growth['ppo']:.0%} of stock's")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    names = [*CASES, "memory"]
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(names)} (default: all)")
    parser.add_argument("--rounds", type=int, default=2, help="runs of each side; the median is shown")
    parser.add_argument("--length", type=int, default=1, help="makes every run this many times as long")
    args = parser.parse_args()
    if unknown := set(args.cases) - set(names):
        parser.error(f"there is no case {', '.join(unknown)}")
    for name in args.cases or names:
        print(name, flush=True)
        if name == "memory":
            compare_memory()
        else:
            compare_speed(CASES[name], args.rounds, args.length)


if __name__ == "__main__":
    main()
