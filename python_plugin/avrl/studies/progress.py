"""Shows how far a study is, and how long the rest will take."""

import time
from collections import defaultdict
from datetime import timedelta
from statistics import fmean
from threading import Lock

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn

from avrl.studies.job import Job


class StudyProgress:
    """Bars on a terminal; a line for each run in a log."""

    def __init__(self, jobs: list[Job]) -> None:
        name, status = (TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[status]}"))
        self.bars = Progress(name, BarColumn(), status, console=Console(stderr=True), transient=True)
        self._jobs, self._slots, self._lock = jobs, 1, Lock()
        self._left = {job.name: job.steps for job in jobs}
        self._whole = self.bars.add_task("Study", total=sum(self._left.values()), status="")
        self._tasks: dict[str, TaskID] = {}
        self._latest: dict[str, float] = {}
        self._paces: dict[str, list[float]] = defaultdict(list)  # seconds a decision, by condition

    def reach(self, job: Job, step: int) -> None:
        with self._lock:
            now, left = time.monotonic(), max(job.steps - step, 0)
            if job.name in self._latest and left < self._left[job.name]:
                self._paces[job.condition].append((now - self._latest[job.name]) / (self._left[job.name] - left))
            if job.name not in self._tasks:
                self._tasks[job.name] = self.bars.add_task(job.name, total=job.steps, status="")
                self._slots = max(self._slots, len(self._tasks))
            self._latest[job.name], self._left[job.name] = now, left
            self.bars.update(self._tasks[job.name], completed=step, status=f"{step:,} decisions" if left else "testing")
            self._update_whole()

    def finish(self, job: Job, result: str) -> None:
        with self._lock:
            del self._left[job.name]
            if job.name in self._tasks:
                self.bars.remove_task(self._tasks.pop(job.name))
            self._update_whole()
            self.bars.console.out(f"{job.name}: {result} ({self._status()})", highlight=False)

    def _update_whole(self) -> None:
        completed = sum(job.steps for job in self._jobs) - sum(self._left.values())
        self.bars.update(self._whole, completed=completed, status=self._status())

    def _status(self) -> str:
        """A condition that has not started is taken to be as fast as the mean of the others."""
        status = f"{len(self._jobs) - len(self._left)} of {len(self._jobs)} runs"
        paces = {condition: fmean(values) for condition, values in self._paces.items()}
        if not paces or not self._left:
            return status
        usual = fmean(paces.values())
        seconds = [self._left.get(job.name, 0) * paces.get(job.condition, usual) for job in self._jobs]
        return f"{status}, about {timedelta(seconds=round(max(sum(seconds) / self._slots, *seconds)))} to go"
