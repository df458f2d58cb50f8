"""Sets a finished suite beside peers.csv: ./run python benchmarks/suite/against_peers.py results/suite

For each game it prints the mean test rewards. Then comes the share of the run after which our mean training curve
stays at or above the better peer's score.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path
from statistics import fmean, geometric_mean


def mean_rewards(path: Path, game: str, key: str) -> dict[str, dict[str, float]]:
    """By the columns `game` and then `key`, over the seeds."""
    rewards = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader(path.open(encoding="utf-8-sig")):
        rewards[row[game]][row[key]].append(float(row["mean_reward"]))
    return {name: {each: fmean(values) for each, values in own.items()} for name, own in rewards.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path, help="the study's --results-dir")
    results, shares = parser.parse_args().results, []
    curves = mean_rewards(results / "report-curves.csv", "condition", "step")
    peers = mean_rewards(Path(__file__).with_name("peers.csv"), "game", "peer")
    for game, tests in mean_rewards(results / "report.csv", "condition", "test").items():
        scores, curve = peers.get(game, {}), {int(step): reward for step, reward in curves[game].items()}
        print(f"{game}: avrl {tests['as trained']:.4g}", *(f"{k} {v:.4g}" for k, v in scores.items()), sep=", ")
        below = [step for step, reward in curve.items() if not scores or reward < max(scores.values())]
        if reached := [step for step in curve if step > max(below, default=0)]:
            shares.append(min(reached) / max(curve))
            print(f"  reached after {shares[-1]:.2f} of the decisions")
    print(f"The geometric mean of those {len(shares)} shares is {geometric_mean(shares):.2f}.")


if __name__ == "__main__":
    main()
