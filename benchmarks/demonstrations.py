"""Counts the decisions that the distractor task needs to reach 80%, with and without twenty demonstrations.

./run python benchmarks/demonstrations.py [--seeds 1 2 3 4 5] [--config tasks/distractors]
"""

import argparse
import tempfile
from pathlib import Path

import avrl
from avrl.config.files import find_config, in_every_section, read_yaml

GOAL, EVERY, MOST = 0.8, 4096, 100_000
TEACHER_SEED = 50
GAME = {"distractors": 2}


def decisions_needed(config: dict, seed: int, folder: str) -> int | None:
    """By 100 test episodes of each checkpoint in turn."""
    config = in_every_section(config, {"checkpoint_interval": EVERY, "keep_checkpoints": 0})
    run = avrl.train(config, env_args=GAME, results_dir=folder, seed=seed, max_steps=MOST, force=True)
    for step, model in sorted((int(path.stem.split("-")[1]), path) for path in run.path.glob("Seeker/*.onnx")):
        if avrl.evaluate(model, 100, seed).success_rate >= GOAL:
            return step
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5], help="tuning used 100 and above")
    parser.add_argument("--config", default="tasks/distractors")
    given = parser.parse_args()
    config = read_yaml(find_config(given.config))
    with tempfile.TemporaryDirectory() as folder:
        teacher = avrl.train("tasks/distractors", results_dir=folder, run_id="teacher", seed=TEACHER_SEED)
        avrl.play(teacher, 20, TEACHER_SEED, demo=(demo := Path(folder, "teacher.demo")), window=False)
        taught = in_every_section(config, {"behavioral_cloning": {"demo_path": str(demo), "steps": 30_000}})
        counts = [[decisions_needed(each, seed, folder) for each in (config, taught)] for seed in given.seeds]
    for seed, (alone, shown) in zip(given.seeds, counts, strict=True):
        print(f"Seed {seed}: {alone or 'never'} decisions alone, {shown or 'never'} with demonstrations")


if __name__ == "__main__":
    main()
