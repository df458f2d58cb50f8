"""Runs one engine for each agent, shared out among worker processes."""

import logging
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from avrl.envs.doom import cores, openal
from avrl.envs.doom.engine import Move, Reports, Settings, Start, Status
from avrl.errors import UsageError

_ATTEMPTS = 3  # at starting one episode
_GRACE = 3  # seconds that a worker which is busy gets to stop by itself
_log = logging.getLogger(__name__)


class EnginePool:
    """After each call, `reports` holds the results. An engine that died has been replaced by then."""

    def __init__(self, settings: Settings, num_agents: int, num_workers: int) -> None:
        self._settings, self._num_agents = settings, num_agents
        self._folder = Path(tempfile.mkdtemp(prefix="avrl-doom-"))
        self._workers: list[_Worker] = []
        self.close = weakref.finalize(self, _close, self._workers, self._folder)
        try:
            (self._folder / "_vizdoom").mkdir()  # engines that start together would race to make it
            for name, data in settings.files.items():
                (self._folder / name).write_bytes(data)
            # One thread each: the workers do no linear algebra, and OpenBLAS would start a pool that spins.
            self._variables = os.environ | openal.variables(self._folder) | {"OPENBLAS_NUM_THREADS": "1"}
            self.reports = Reports.open(self._folder / "reports", settings, num_agents)
            count = min(num_workers, num_agents)
            self._workers.extend(self._launch(range(first, num_agents, count)) for first in range(count))
            for worker in self._workers:
                worker.await_engines()
        except BaseException:
            self.close()
            raise

    def start(self, starts: Mapping[int, Start]) -> None:
        for _ in range(_ATTEMPTS):
            self.run(starts)
            starts = {agent: start for agent, start in starts.items() if self.reports.statuses[agent] == Status.DIED}
            if not starts:
                return
        raise UsageError(f"The Doom engine dies whenever an episode starts. Check the scenario.\n{_tail(self._folder)}")

    def run(self, requests: Mapping[int, Start | Move]) -> None:
        if not self.close.alive:
            raise UsageError("This environment is closed. Make a new one.")
        asked = []
        for index, worker in enumerate(self._workers):
            if batch := [(agent, requests[agent]) for agent in worker.agents if agent in requests]:
                worker.ask(batch)
                asked.append(index)
        for index in asked:
            if not self._workers[index].answers():
                self._replace(index)
        if Status.DIED in self.reports.statuses.tolist():
            _log.warning("A Doom engine died. It was replaced, and its episode counts as interrupted.")

    def _launch(self, agents: range) -> "_Worker":
        worker = _Worker(agents, self._folder, self._variables)
        core = cores.core_for(agents.start)
        worker.ask((os.getpid(), core, self._settings, self._folder / "reports", self._num_agents, agents))
        return worker

    def _replace(self, index: int) -> None:
        dead = self._workers[index]
        dead.stop()
        self._workers[index] = self._launch(dead.agents)
        self._workers[index].await_engines()
        self.reports.statuses[dead.agents] = Status.DIED


class _Worker:
    def __init__(self, agents: range, folder: Path, variables: Mapping[str, str]) -> None:
        self.agents, self._folder = agents, folder
        with open(folder / "log", "ab") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "avrl.envs.doom.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=folder,
                env=variables,
                # So Ctrl-C reaches only the trainer, which still has a model to save. Windows has groups, not sessions.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._owes_answer = False

    def ask(self, message: object) -> None:
        if self._owes_answer:  # Ctrl-C cut the last wait short
            self.answers()
        self._owes_answer = True
        self._send(message)

    def _send(self, message: object) -> None:
        with suppress(OSError):  # a dead worker is noticed when it fails to answer
            pickle.dump(message, self._requests)
            self._requests.flush()

    def answers(self) -> bool:
        """Waits for the reply; False if the worker died instead."""
        try:
            error = pickle.load(self._replies)
        except EOFError:
            return False
        self._owes_answer = False
        if error:
            raise UsageError(error)
        return True

    def await_engines(self) -> None:
        if not self.answers():
            raise UsageError(f"The Doom engine did not start. Check the scenario's files.\n{_tail(self._folder)}")

    def stop(self) -> None:
        self._send(None)
        with suppress(OSError):
            self._requests.close()
        self._replies.close()
        try:
            self._process.wait(_GRACE if self._owes_answer else None)
        except subprocess.TimeoutExpired:  # its engine hangs, and ends with it
            self._process.kill()
            self._process.wait()


def _tail(folder: Path) -> str:
    return "\n".join((folder / "log").read_text(errors="replace").splitlines()[-5:])


def _close(workers: list[_Worker], folder: Path) -> None:
    for worker in workers:
        worker.stop()
    shutil.rmtree(folder, ignore_errors=True)
