"""Sets a finished suite beside peers.csv: ./run python benchmarks/suite/against_peers.py results/suite

For each game it prints the mean test rewards. Then come the shares of the better peer's decisions and time after which
our mean training curve stays at or above that peer's score.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path
from statistics import fmean, geometric_mean

import numpy as np
from avrl.training.recent import AGENT_REWARD
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


def records(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.open(encoding="utf-8-sig")))


def mean_curve(game: Path, steps: int) -> tuple[np.ndarray, np.ndarray, float]:
    """Shares of the run, the mean reward at each, and the mean seconds of a whole run."""
    shares, curves, seconds = np.linspace(0.04, 1, 25), [], []
    for path in game.glob("seed-*/*/events.out.tfevents.*"):
        events = EventAccumulator(str(path)).Reload()
        points = events.Scalars(AGENT_REWARD)
        curves.append(np.interp(shares * steps, [p.step for p in points], [p.value for p in points], left=-np.inf))
        seconds.append(points[-1].wall_time - events.FirstEventTimestamp())
    return shares, np.mean(curves, axis=0), fmean(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path, help="the study's --results-dir")
    results, ours, peers, ratios = parser.parse_args().results, defaultdict(list), defaultdict(dict), []
    for row in records(results / "report.csv"):
        ours[row["condition"]] += [row] * (row["test"] == "as trained")
    for row in records(Path(__file__).with_name("peers.csv")):
        peers[row["game"]].setdefault(row["peer"], []).append((float(row["mean_reward"]), float(row["seconds"])))
    for game, rows in ours.items():
        shares, curve, seconds = mean_curve(results / game, int(rows[0]["steps"]))
        means = {peer: np.mean(runs, axis=0) for peer, runs in peers[game].items()}
        line = f"{game}: avrl {fmean(float(row['mean_reward']) for row in rows):.4g} in {seconds:.0f} s"
        line += "".join(f", {peer} {reward:.4g} in {time:.0f} s" for peer, (reward, time) in means.items())
        score, time = max(means.values(), key=lambda mean: mean[0])
        if curve[-1] >= score:
            share = shares[np.flatnonzero(curve < score).max(initial=-1) + 1]
            ratios.append((share, share * seconds / time))
            line += "; reached in {:.2f} of the decisions and {:.2f} of the time".format(*ratios[-1])
        print(line)
    decisions, time = map(geometric_mean, zip(*ratios, strict=True))
    print(f"Over the {len(ratios)} games where it is reached: {decisions:.2f} of the decisions, {time:.2f} of the time")


if __name__ == "__main__":
    main()
