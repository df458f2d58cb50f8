"""The process that trains and tests one job in its folder. It writes each step that it reports to standard output."""

import os
import signal
import sys
import threading
import warnings
from contextlib import suppress
from pathlib import Path

import yaml
from filelock import FileLock

from avrl.errors import UsageError
from avrl.experiments.study.job import DONE, Job


def main() -> None:
    folder, progress = Path(sys.argv[1]), os.dup(1)
    os.dup2(2, 1)
    if sys.argv[2:] and sys.platform == "linux":
        os.sched_setaffinity(0, [int(sys.argv[2])])
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    warnings.filterwarnings("ignore", "pkg_resources is deprecated")
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    try:
        with (
            suppress(KeyboardInterrupt),
            FileLock(folder / "job.lock"),
        ):  # one that was told to stop may still be saving
            _work(folder, progress)
    except UsageError as error:
        sys.exit(str(error))


def _stop_with_parent() -> None:
    os.read(0, 1)
    signal.raise_signal(signal.SIGTERM)


def _work(folder: Path, progress: int) -> None:
    from mlagents.trainers.stats import StatsReporter, StatsWriter

    from avrl.envs.unity import any_free_port
    from avrl.experiments.games import Game
    from avrl.experiments.options import read_options
    from avrl.experiments.stored_tests import stored_tests
    from avrl.experiments.train import train

    class Steps(StatsWriter):
        def write_stats(self, category: str, values: dict, step: int) -> None:
            with suppress(BrokenPipeError):
                os.write(progress, b"%d\n" % step)

    job = Job.load(folder)
    assert job
    (folder / "config.yaml").write_text(yaml.safe_dump(job.config, sort_keys=False))
    start = "--resume" if any(folder.glob("*/checkpoint.pt")) else "--force"
    flags = [folder / "config.yaml", start, "--results-dir", folder.parent, "--run-id", folder.name, "--env", job.env]
    flags += ["--seed", job.seed, "--base-port", any_free_port(), "--env-args", *job.args]
    StatsReporter.add_writer(Steps())
    if train(read_options(list(map(str, flags)), job.steps)):
        stored_tests(folder, Game(job.env, job.args + job.test_args), job.trials, job.episodes, job.seed)
        (folder / DONE).touch()


if __name__ == "__main__":
    main()
