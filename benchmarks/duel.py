"""Trains an agent that hears and a deaf twin by self-play, and has them play each other.

./run python benchmarks/duel.py [--seeds 1 2 3]
"""

import argparse
import tempfile
import time

import avrl
from avrl.config.files import find_config, in_every_section, read_yaml

GAMES = 400


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], help="tuning used 100 and above")
    for seed in parser.parse_args().seeds:
        with tempfile.TemporaryDirectory() as folder:
            start, runs = time.process_time(), []
            for name, changes in (("hearing", {}), ("deaf", {"senses": "vision", "loudness_reward": 0})):
                config = in_every_section(read_yaml(find_config("duel")), {"hyperparameters": changes})
                runs.append(avrl.train(config, run_id=name, results_dir=folder, seed=seed))
            seconds = (time.process_time() - start) / len(runs)
            heard, muted = (avrl.evaluate(runs[0], GAMES, seed, mute, against=runs[1]).match for mute in (False, True))
        print(f"Seed {seed}, {seconds:.0f} s of CPU a run: {heard}; muted, {muted}", flush=True)


if __name__ == "__main__":
    main()
