"""Runs the jobs of a study that are not done yet, several at a time."""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from threading import Event

import attr
import yaml

from avrl.config.files import find_config
from avrl.envs.doom.cores import usable_cores
from avrl.errors import UsageError
from avrl.fields import Checker
from avrl.files import write_atomically
from avrl.studies.description import STUDY_COPY, Study, read_study
from avrl.studies.job import DONE, LOG, Job, JobError, JobKilledError, attempt
from avrl.studies.plan import choose, plan
from avrl.studies.progress import StudyProgress
from avrl.training.folder import Run

_QUICK_STEPS, _QUICK_EPISODES = 5000, 10
_MOST_QUEUED = 512
_ATTEMPTS = 3  # at a job whose process or machine keeps being lost

Attempt = Callable[[Job, Path, Event], Iterator[int]]


def prepare(
    name: str, results: Path | None, patterns: Sequence[str], seeds: Sequence[int], steps: int | None, quick: bool
) -> tuple[list[Job], Study, Path]:
    """The jobs, their study, and the folder for their runs."""
    path, checker = find_config(name), Checker()
    study = read_study(path, checker)
    study.seeds = list(dict.fromkeys(seeds)) or study.seeds[: 1 if quick else None]
    study.episodes = min(study.episodes, _QUICK_EPISODES) if quick else study.episodes
    title = path.absolute().parent.name if path.name == "study.yaml" else path.stem
    results = results or Path("results", title + "-quick" * quick)
    jobs = plan(study, choose(study, patterns), path.parent, steps or (_QUICK_STEPS if quick else None), checker)
    for job in jobs:
        if change := _change(job, results / job.name):
            checker.fault(
                "", f"{results / job.name} was trained with {change}. Delete it, or give another --results-dir."
            )
    checker.finish(name)
    return jobs, study, results


def _change(job: Job, folder: Path) -> str | None:
    """What differs between the job and the run in its folder, if that has saved anything."""
    run, now = Run(folder), job.spec.game.native().contents()
    if not any(folder.glob("*/*.pt")):
        return None
    try:
        earlier = Job.load(folder)
    except UsageError:
        earlier = None
    if not (earlier or run.exists()) or (earlier.spec if earlier else run.spec()).experiment() != job.spec.experiment():
        return "other settings"
    return ", ".join(f"another {name}" for name, digest in (run.contents() or {}).items() if now.get(name) != digest)


def _is_done(job: Job, folder: Path) -> bool:
    """If it is, its record follows a study that has moved, or now tests in other ways."""
    if not (folder / DONE).is_file() or not Run(folder).exists() or not job.tests(folder).has(job.trials):
        return False
    job.save(folder)
    Run(folder).save_spec(job.spec)
    return True


def run_jobs(jobs: list[Job], study: Study, results: Path, slots: int | None, ray_address: str | None) -> list[Job]:
    """Returns those that failed. After Ctrl-C, each job saves before the interrupt goes on."""
    write_atomically(results / STUDY_COPY, yaml.safe_dump(attr.asdict(study), sort_keys=False).encode())
    for job in jobs:
        job.grant_trust()
    waiting = [job for job in jobs if not _is_done(job, results / job.name)]
    print(f"{len(waiting)} of {len(jobs)} runs are left to do, in {results}.", file=sys.stderr)
    if not waiting:
        return []
    start: Attempt
    if ray_address:
        from avrl.studies.cluster import attempt_on_cluster, connect

        connect(ray_address)
        # Ray queues what it has no room for, and that queue is what makes a cluster grow.
        start, slots = attempt_on_cluster, slots or min(len(waiting), _MOST_QUEUED)
    else:
        start, slots = _local(slots or len(usable_cores()))
    progress, stop = StudyProgress(waiting), Event()
    with progress.bars, ThreadPoolExecutor(slots) as pool:
        try:
            passed = list(pool.map(partial(_run, start, results, progress, stop), waiting))
        finally:
            stop.set()
    return [job for job, has_passed in zip(waiting, passed, strict=True) if not has_passed]


def _local(slots: int) -> tuple[Attempt, int]:
    """If there is a job for each core, each keeps to its own, and so do its Doom engines."""
    cores: SimpleQueue[int | None] = SimpleQueue()
    for core in usable_cores() if slots == len(usable_cores()) else [None] * slots:
        cores.put(core)

    def start(job: Job, folder: Path, stop: Event) -> Iterator[int]:
        core = cores.get()
        try:
            yield from attempt(job, folder, stop, core)
        finally:
            cores.put(core)

    return start, slots


def _run(start: Attempt, results: Path, progress: StudyProgress, stop: Event, job: Job) -> bool:
    folder = results / job.name
    for tries_left in reversed(range(_ATTEMPTS)):
        if stop.is_set():
            break
        try:
            (folder / DONE).unlink(missing_ok=True)
            for step in start(job, folder, stop):
                progress.reach(job, step)
        except (JobError, OSError) as error:
            if isinstance(error, JobKilledError) and tries_left:
                progress.bars.console.out(f"{job.name}: {error} It goes on from its last checkpoint.", highlight=False)
                continue
            progress.finish(job, f"FAILED. {error}\nThe whole log is {folder / LOG}")
            return False
        if (folder / DONE).is_file():
            progress.finish(job, "done")
        break
    return True
