"""One run of a study, as a value that can be stored or sent, and the process that carries it out."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from threading import Event, Thread
from typing import Any

import attr

from avrl.config.checker import ConfigChecker
from avrl.config.files import in_every_section, merged
from avrl.config.spec import RunSpec
from avrl.envs.games import Arguments, find_game
from avrl.errors import UsageError
from avrl.evaluation.setup import setup_for
from avrl.evaluation.stored_tests import StoredTests
from avrl.fields import section
from avrl.files import write_atomically
from avrl.training import trust

JOB, DONE, LOG, STOP = "job.json", "done", "job.log", "job.stop"
FAILED = 70  # a worker's exit status, unlike any that a killed process has
_NEW_PROCESS_GROUP = 0x200
_FORMAT = 2


class JobError(Exception):
    """The run failed, and would fail again."""


class JobKilledError(JobError):
    """The run's process or machine was lost."""


@attr.frozen
class Job:
    condition: str
    spec: RunSpec
    test_args: list[str]  # the game's options that change for the tests
    trials: list[str]
    episodes: int

    @property
    def steps(self) -> int:
        return max(settings.max_steps for settings in self.spec.sections())

    @property
    def name(self) -> str:
        return f"{self.condition}/seed-{self.spec.seed}"

    def tests(self, folder: Path, more_args: Arguments = (), episodes: int | None = None) -> StoredTests:
        setup = setup_for(folder, None, self.test_args, more_args, spec=self.spec)
        setup = attr.evolve(setup, unnamed=self._tested().game.native())  # the job names its tests' options too
        return StoredTests(setup, episodes or self.episodes, self.spec.seed)

    def grant_trust(self) -> None:
        trust.grant(self.spec)
        trust.grant(self._tested())

    def _tested(self) -> RunSpec:
        return attr.evolve(self.spec, game=self.spec.game.with_args(self.test_args))

    def as_json(self) -> dict[str, Any]:
        return {"format": _FORMAT} | attr.asdict(self, recurse=False) | {"spec": self.spec.as_config()}

    def save(self, folder: Path) -> None:
        write_atomically(folder / JOB, json.dumps(self.as_json(), indent=2).encode())

    @staticmethod
    def load(folder: Path) -> "Job | None":
        if not (folder / JOB).is_file():
            return None
        try:
            values, checker = json.loads((folder / JOB).read_bytes()), ConfigChecker()
            if values["format"] > _FORMAT:
                raise ValueError("it is from a newer avrl")
            config = values["spec"] if values["format"] > 1 else _config_of_format_1(values)
            spec = RunSpec.from_config(checker.config(config), checker)
            fields = {"condition": str, "test_args": list[str], "trials": list[str], "episodes": int}
            own = checker.conform({name: values[name] for name in fields}, section(fields), "")
            checker.require()
            return Job(spec=spec, **own)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise UsageError(f"{folder / JOB} cannot be read ({error}).") from None


def _config_of_format_1(job: Mapping[str, Any]) -> dict[str, Any]:
    config = job["config"]
    game = {"env_path": job["env"], "env_args": job["args"], "seed": job["seed"]}
    if config.get("env_settings", {}).get("num_areas", 1) == 1 and find_game(job["env"]).behavior:
        game["num_areas"] = 16
    return in_every_section(merged(config, {"env_settings": game}), {"max_steps": job["steps"]})


def attempt(job: Job, folder: Path, stop: Event, core: int | None = None) -> Iterator[int]:
    """Trains or resumes, then tests. Yields the step as it grows. Setting `stop` makes it save and return."""
    job.save(folder)
    (folder / STOP).unlink(missing_ok=True)
    command = [
        sys.executable,
        "-m",
        "avrl.studies.worker",
        str(folder),
        str(os.getpid()),
        *[str(core)] * (core is not None),
    ]
    # Apart from the terminal, Ctrl-C reaches it once, through `stop`. It also stops when this process dies.
    apart: dict[str, Any] = (
        {"creationflags": _NEW_PROCESS_GROUP} if sys.platform == "win32" else {"start_new_session": True}
    )
    with open(folder / LOG, "ab") as log:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, **apart)
    with process:
        assert process.stdout
        Thread(target=_pass_on, args=(stop, process, folder), daemon=True).start()
        yield from map(int, process.stdout)
        process.wait()
    (folder / STOP).unlink(missing_ok=True)
    if (folder / DONE).is_file() or stop.is_set():
        return
    if process.returncode != FAILED:
        raise JobKilledError("Its process was stopped from outside.")
    raise JobError("\n".join((folder / LOG).read_text(errors="replace").splitlines()[-3:]))


def _pass_on(stop: Event, process: subprocess.Popen, folder: Path) -> None:
    """By a file, since on Windows `terminate` would leave it no time to save."""
    while process.returncode is None:
        if stop.wait(1):
            return (folder / STOP).touch()
