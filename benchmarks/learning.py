"""Trains the shipped configs on several seeds and tests them.

    ./run python benchmarks/learning.py STUDY [--seeds 1 2 3]

stability runs one to a core. The other studies run one at a time, so their times count.
"""

import argparse
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from running import shipped, train

STABILITY_STEPS = range(100_000, 500_001, 50_000)


def side_by_side(work: Callable, jobs: Iterable) -> Iterator:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        yield from pool.map(work, jobs)


def search(config: str, env: str, episodes: int, seeds: list[int], steps: tuple[int, ...] = ()) -> None:
    """`steps` are earlier checkpoints to test too."""
    for seed in seeds:
        with train("avrl train", shipped(config), "--env", env, "--seed", seed) as run:
            heard, muted = (run.test("--episodes", episodes, "--seed", seed, *flag) for flag in ((), ("--mute",)))
            earlier = [run.test("--episodes", episodes, "--seed", seed, step=step) for step in steps]
            curve = " ".join(f"{event.value:.0%}" for event in run.series("Task/Success"))
            print(
                f"{config} on {env}, seed {seed}: {run.seconds:.0f} s, success {heard['success_rate']:.1%}, "
                f"SPL {heard['spl']:.2f}, reward {heard['mean_reward']:.4g}, muted {muted['success_rate']:.1%} "
                f"with SPL {muted['spl']:.2f};",
                *(f"at {step:,}: {test['success_rate']:.1%};" for step, test in zip(steps, earlier, strict=True)),
                f"in training {curve}",
                flush=True,
            )


def rooms(seeds: list[int]) -> None:
    search("av_ppo.yaml", "rooms", 200, seeds, (50_000,))


def doom_ppo(seeds: list[int]) -> None:
    search("av_ppo.yaml", "doom", 100, seeds)


def doom_dqn(seeds: list[int]) -> None:
    search("av_dqn.yaml", "doom", 100, seeds)


def scenarios(seeds: list[int]) -> None:
    general = shipped("av_ppo.yaml") | {"behaviors": {}}
    for env in ("basic_audio.cfg", "my_way_home.cfg", "defend_the_center.cfg"):
        with train("avrl train", general, "--env", env, "--seed", seeds[0], "--max-steps", 50_000) as run:
            first, test = run.series("Environment/Cumulative Reward")[0], run.test("--episodes", 100)
            print(
                f"{env}: {run.seconds:.0f} s, reward {first.value:.3g} at first, {test['mean_reward']:.3g} in tests",
                flush=True,
            )


def stability(seeds: list[int]) -> None:
    def scores(seed: int) -> list[float]:
        seeker = {"max_steps": STABILITY_STEPS[-1], "checkpoint_interval": STABILITY_STEPS.step, "keep_checkpoints": 99}
        seeker["hyperparameters"] = {"threads": 1}
        with train("avrl train", shipped("av_ppo.yaml", seeker), "--seed", seed) as run:
            return [run.test("--seed", seed, step=step)["success_rate"] for step in STABILITY_STEPS]

    print("seed", *(f"{step // 1000:5}k" for step in STABILITY_STEPS))
    for seed, rates in zip(seeds, side_by_side(scores, seeds), strict=True):
        print(f"{seed:4}", *(f"{rate:6.1%}" for rate in rates), flush=True)


def main() -> None:
    studies = {study.__name__: study for study in (rooms, doom_ppo, doom_dqn, scenarios, stability)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], help="tuning used 100 and above")
    args = parser.parse_args()
    studies[args.study](args.seeds)


if __name__ == "__main__":
    main()
