"""A run's folder, in ML-Agents' layout. It is data: no path or program that it names is taken on trust."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import attr
import filelock
import yaml
from mlagents.trainers import __version__ as mlagents_version
from mlagents.trainers.settings import TrainerSettings
from mlagents_envs.base_env import BaseEnv
from mlagents_envs.side_channel import SideChannel

from avrl.config.behaviors import require_plain_name
from avrl.config.checker import ConfigChecker
from avrl.config.files import read_yaml
from avrl.config.spec import RunSpec
from avrl.errors import UsageError
from avrl.files import write_atomically

CONFIGURATION = "configuration.yaml"
LATEST, SNAPSHOTS = "checkpoint.pt", "self_play.pt"
_CONTENTS, TRANSLATION = "avrl/contents", "avrl/translation"  # in the status, where no behaviour can have these names
#: `training_status.json`: each behaviour's checkpoints, and each environment parameter's lesson.
Status = defaultdict[str, dict[str, Any]]


@dataclass(frozen=True)
class Run:
    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def logs(self) -> Path:
        return self.path / "run_logs"

    def exists(self) -> bool:
        return (self.path / CONFIGURATION).is_file()

    def spec(self, is_for_training: bool = True) -> RunSpec:
        """To play a run's game, its trainers' settings need not be known here."""
        path, checker = self.path / CONFIGURATION, ConfigChecker()
        config = checker.config(read_yaml(path))
        spec = RunSpec.from_config(config, checker)
        faults = [fault for fault in checker.faults if is_for_training or fault.startswith("env")]
        if faults or "env_settings" not in config:
            raise UsageError("\n  ".join([f"{path} is damaged.", *checker.faults[:3]]))
        return spec

    def save_spec(self, spec: RunSpec) -> None:
        config = spec.as_config()
        config["checkpoint_settings"] |= {"run_id": self.path.name, "results_dir": str(self.path.parent)}
        write_atomically(self.path / CONFIGURATION, yaml.safe_dump(config, sort_keys=False).encode())

    def status(self) -> Status:
        """Its checkpoints are where they are now, wherever the file says they were. A damaged file counts as none."""
        try:
            status = defaultdict(dict, json.loads((self.logs / "training_status.json").read_bytes()))
            for name, entry in status.items():
                for checkpoint in entry.get("checkpoints", []):
                    require_plain_name(name)
                    checkpoint |= self.listing(name, int(checkpoint["steps"]))
                if not int(entry.get("lesson_num", 0)) >= 0:
                    raise ValueError
        except (FileNotFoundError, ValueError, TypeError, AttributeError, KeyError, RecursionError):
            return defaultdict(dict)
        return status

    def save_status(self, status: Status) -> None:
        versions = {"stats_format_version": "0.3.0", "mlagents_version": mlagents_version}  # it adds torch's own
        text = json.dumps(status | {"metadata": versions}, indent=4)
        write_atomically(self.logs / "training_status.json", text.encode())

    def listing(self, behavior: str, step: int) -> dict[str, Any]:
        """A numbered checkpoint, as the status lists it."""
        stem = self.path / behavior / f"{behavior}-{step}"
        return {"steps": step, "file_path": f"{stem}.onnx", "auxillary_file_paths": [f"{stem}.pt"]}

    def remove_checkpoint(self, behavior: str, step: int) -> None:
        for suffix in ("pt", "onnx"):
            (self.path / behavior / f"{behavior}-{step}.{suffix}").unlink(missing_ok=True)

    def steps(self) -> dict[str, int]:
        """The decisions that each behaviour had made when it was last saved."""
        listed = {name: entry.get("checkpoints") for name, entry in self.status().items()}
        return {name: checkpoints[-1]["steps"] for name, checkpoints in listed.items() if checkpoints}

    def lessons(self) -> dict[str, int]:
        return {name: int(entry["lesson_num"]) for name, entry in self.status().items() if "lesson_num" in entry}

    def contents(self) -> dict[str, str] | None:
        """`Game.contents` as they were trained on; None if the run did not record them."""
        return self.status().get(_CONTENTS)

    def has_finished(self, spec: RunSpec) -> bool:
        ends = [(step, spec.behaviors.get(name, spec.defaults)) for name, step in self.steps().items()]
        return bool(ends) and all(settings and step >= settings.max_steps for step, settings in ends)

    def results(self) -> list[Path]:
        """The files that training and tests wrote. Whatever else is in the folder is the user's."""
        files = [*self.path.glob("tests/*.json")]
        for folder in (path for path in self.path.glob("*") if path.is_dir() and not path.is_symlink()):
            form = re.compile(
                rf"{LATEST}|{SNAPSHOTS}|last_replay_buffer\.hdf5|{re.escape(folder.name)}-\d+\.(pt|onnx)|events\.out\.tfevents\..*"
            )
            files += [path for path in folder.iterdir() if form.fullmatch(path.name)]
            files += filter(Path.is_file, [self.path / f"{folder.name}.onnx"])
        return files


@attr.define
class Training:
    """One stretch of a run's training. Until it has begun, the folder stays as it was."""

    run: Run
    spec: RunSpec
    resumes: bool = False
    learns: bool = True  # False under --inference
    has_begun: bool = False
    status: Status = attr.field(factory=lambda: defaultdict(dict))
    _replaced: list[Path] = attr.field(factory=list)

    def is_finished(self) -> bool:
        return self.resumes and self.learns and self.run.has_finished(self.spec)

    def finished_message(self) -> str:
        return (
            f"{self.run.path} has finished, after {max(self.run.steps().values()):,} decisions, so nothing "
            "was changed. To go on, raise max_steps in the config, or give avrl train a larger --max-steps."
        )

    @contextmanager
    def game(self, channels: Sequence[SideChannel]) -> Iterator[BaseEnv]:
        spec = self.spec
        launch = attr.evolve(spec.launch, log_folder=self.run.logs)
        with closing(spec.game.open(spec.num_areas, spec.seed, channels, launch)) as game:
            if translation := getattr(game, "translation", None):
                print(game, file=sys.stderr)
                self.status[TRANSLATION] = translation.as_json()
            yield game

    def settings_for(self, behavior: str) -> TrainerSettings:
        settings = self.spec.settings_for(behavior)
        if self.resumes and (self.run.path / behavior / LATEST).exists():
            settings.init_path = None
        return settings

    @contextmanager
    def holding_folder(self) -> Iterator[None]:
        """Keeps other trainers out. Watching with --inference needs no lock."""
        run = self.run
        made = [folder for folder in (run.logs, *run.logs.parents) if not folder.exists()]
        run.logs.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(run.logs / "lock", timeout=0)
        try:
            if self.learns:
                lock.acquire()
        except filelock.Timeout:
            raise UsageError(f"Another process is training {run.path}. Stop it, or choose another --run-id.") from None
        try:
            if self.resumes:
                self.status = run.status()
            else:
                self._replaced = run.results()
            yield
        finally:
            lock.release()
            if made and not self.has_begun:
                (run.logs / "lock").unlink(missing_ok=True)
                with suppress(OSError):  # a failed build's log stays
                    for folder in made:
                        folder.rmdir()

    def begin(self) -> None:
        """The game runs and the learners are made, so this run now replaces what the folder held."""
        if self.has_begun or not self.learns:
            return
        self.has_begun = True
        for path in self._replaced:
            path.unlink(missing_ok=True)
        self.status[_CONTENTS] = dict(self.spec.game.native().contents())
        self.run.save_status(self.status)
        self.run.save_spec(self.spec)
