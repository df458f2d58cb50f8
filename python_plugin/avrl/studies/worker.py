"""The process that trains and tests one job in its folder. It writes each step that it reports to standard output."""

import os
import signal
import sys
import threading
import warnings
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from avrl.errors import UsageError
from avrl.signals import interrupt_on_termination
from avrl.studies.job import DONE, Job


def main() -> None:
    folder, progress = Path(sys.argv[1]), os.dup(1)
    os.dup2(2, 1)
    if sys.argv[2:] and sys.platform == "linux":
        os.sched_setaffinity(0, [int(sys.argv[2])])
    interrupt_on_termination()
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
    from mlagents.trainers.stats import StatsWriter

    from avrl.running import carry_out
    from avrl.training import trust
    from avrl.training.folder import Run, Training

    class Steps(StatsWriter):
        def write_stats(self, category: str, values: dict, step: int) -> None:
            with suppress(OSError):
                os.write(progress, b"%d\n" % step)

    job = Job.load(folder)
    assert job
    training = Training(Run(folder), job.spec, resumes=any(folder.glob("*/checkpoint.pt")))
    carry_out(training, [Steps()])
    if training.run.has_finished(job.spec):
        trust.grant(job.spec)
        training.run.save_spec(job.spec)
        job.tests(folder).get(job.trials)
        (folder / DONE).touch()


if __name__ == "__main__":
    main()
