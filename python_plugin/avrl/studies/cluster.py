"""Runs jobs on a Ray cluster. A job's files travel with it and come back with each checkpoint, so no disk is shared."""

import io
import logging
import math
import os
import socket
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any

import attr

from avrl.errors import UsageError
from avrl.files import files_in, write_atomically
from avrl.studies.job import DONE, JOB, Job, JobError, JobKilledError, attempt
from avrl.training.folder import CONFIGURATION, Run

try:
    import ray
except ModuleNotFoundError:
    raise UsageError(
        '--ray-address needs Ray, here and on the cluster. In a clone, run: pip install ".[ray]"'
    ) from None


def connect(address: str) -> None:
    if "://" in address:
        raise UsageError("Ray's client cannot stream checkpoints back. Run on a node of the cluster, with auto.")
    try:
        if address not in ("auto", "local"):  # Ray itself would keep trying for many minutes
            host, _, port = address.rpartition(":")
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, OverflowError) as error:
        raise UsageError(
            f"No Ray cluster answers at {address} ({error}). Give what `ray start --head` printed."
        ) from None


def gpu_share(job: Job) -> float:
    """A run takes one core, and as much of a GPU as a core has on the machine with fewest, so that Ray spreads them."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    shares = [node["GPU"] / node["CPU"] for node in nodes if node.get("GPU") and node.get("CPU")]
    return 0 if job.spec.device == "cpu" or not shares else 1 / math.ceil(1 / min(*shares, 1))


def attempt_on_cluster(job: Job, folder: Path, stop: Event) -> Iterator[int]:
    """Like `attempt`."""
    job.save(folder)
    game = job.spec.game.native()
    paths = {*game.files().values(), *game.with_args(job.test_args).files().values()}
    inputs = {path: _pack(path.parent, files_in(path)) for path in paths}
    reports: Any = _attempt_there.options(num_gpus=gpu_share(job)).remote(job, _pack(folder, files_in(folder)), inputs)
    try:
        while not stop.is_set():
            if ray.wait([reports], timeout=1)[0]:
                if (report := next(reports, None)) is None:
                    return
                step, archive, failure = ray.get(report)
                if archive:
                    _bring_home(archive, job, folder)
                if failure:
                    raise failure
                yield step
        ray.cancel(reports)
    except ray.exceptions.RayTaskError as error:
        raise JobError(str(error.cause)) from None
    except ray.exceptions.RayError as error:
        raise JobKilledError(f"Its worker was lost ({type(error).__name__}).") from None


@ray.remote(num_cpus=1, max_retries=0)  # a retry of our own starts from the newest checkpoint
def _attempt_there(job: Job, run: bytes, inputs: dict[Path, bytes]) -> Iterator[tuple[int, bytes, JobError | None]]:
    with tempfile.TemporaryDirectory(prefix="avrl-job-") as name:
        folder, moved = Path(name, "run"), {}
        _unpack(run, folder)
        for index, (path, archive) in enumerate(inputs.items()):
            _unpack(archive, Path(name, str(index)))
            moved[str(path)] = os.path.join(name, str(index), path.name)
        game = job.spec.game
        args, test_args = ([moved.get(word, word) for word in words] for words in (game.args(), job.test_args))
        job = attr.evolve(job, spec=attr.evolve(job.spec, game=game.with_args(args)), test_args=test_args)
        step, sent, failure = 0, _checkpoint_times(folder), None
        try:
            for step in attempt(job, folder, Event()):
                earlier, sent = sent, _checkpoint_times(folder)
                yield step, b"" if sent == earlier else _pack(folder, files_in(folder)), None
        except JobError as error:
            failure = error
        yield step, _pack(folder, files_in(folder)), failure


def _checkpoint_times(folder: Path) -> list[int]:
    return [path.stat().st_mtime_ns for path in folder.glob("*/checkpoint.pt")]


def _bring_home(archive: bytes, job: Job, folder: Path) -> None:
    sent = _unpack(archive, folder, keep=(JOB, DONE, CONFIGURATION))
    for numbered in set(folder.glob("*/*-*.*")) - sent:
        if numbered.suffix in (".pt", ".onnx"):  # the trainer has replaced it with a newer one
            numbered.unlink()
    if folder / CONFIGURATION in sent:  # which names the worker's copies of the user's files
        Run(folder).save_spec(job.spec)
    if folder / DONE in sent:
        (folder / DONE).touch()


def _pack(root: Path, files: Iterable[Path]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", strict_timestamps=False) as archive:
        for file in files:
            with suppress(FileNotFoundError):  # the trainer is still at work
                if file.suffix != ".part":
                    archive.write(file, file.relative_to(root))
    return buffer.getvalue()


def _unpack(data: bytes, root: Path, keep: tuple[str, ...] = ()) -> set[Path]:
    """Returns the archive's paths. Those to `keep` are not written."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            if name not in keep and (root / name).resolve().is_relative_to(root.resolve()):
                write_atomically(root / name, archive.read(name))
        return {root / name for name in archive.namelist()}
