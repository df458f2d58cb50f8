"""One run of a study, as a value that can be stored or sent, and the process that carries it out."""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Event, Thread
from typing import Any

from avrl.files import write_atomically

JOB, DONE, LOG = "job.json", "done", "job.log"
_FORMAT = 1


class JobError(Exception):
    """The run failed, and would fail again."""


class JobKilledError(JobError):
    """The run's process or machine was lost."""


@dataclass(frozen=True)
class Job:
    condition: str
    seed: int
    steps: int
    config: dict[str, Any]
    env: str
    args: list[str]
    test_args: list[str]
    trials: list[str]
    episodes: int

    @property
    def name(self) -> str:
        return f"{self.condition}/seed-{self.seed}"

    def save(self, folder: Path) -> None:
        write_atomically(folder / JOB, json.dumps({"format": _FORMAT} | asdict(self), indent=2).encode())

    @staticmethod
    def load(folder: Path) -> "Job | None":
        if not (folder / JOB).is_file():
            return None
        values = json.loads((folder / JOB).read_text())
        del values["format"]
        return Job(**values)


def attempt(job: Job, folder: Path, stop: Event, core: int | None = None) -> Iterator[int]:
    """Trains or resumes, then tests. Yields the step as it grows. Setting `stop` makes it save and return."""
    job.save(folder)
    command = [
        sys.executable,
        "-m",
        "avrl.experiments.study.worker",
        str(folder),
        *([] if core is None else [str(core)]),
    ]
    with open(folder / LOG, "ab") as log:
        # In a session of its own, Ctrl-C reaches it once, through `stop`. It also stops when this process dies.
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, start_new_session=True
        )
    with process:
        assert process.stdout
        Thread(target=_pass_on, args=(stop, process), daemon=True).start()
        yield from map(int, process.stdout)
        process.wait()
    if (folder / DONE).is_file() or stop.is_set():
        return
    if process.returncode <= 0:
        raise JobKilledError("Its process was stopped from outside.")
    raise JobError("\n".join((folder / LOG).read_text(errors="replace").splitlines()[-3:]))


def _pass_on(stop: Event, process: subprocess.Popen) -> None:
    while process.returncode is None:
        if stop.wait(1):
            return process.terminate()
