"""A process that runs some of the engines, one after another.

The engines inherit its working folder and environment variables, so the caller's stay untouched, and it needs none of
the caller's GIL. It reads pickled requests from standard input, and answers each with None or the text of an error.
"""

import os
import pickle
import shutil
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from avrl.envs.doom import cores
from avrl.envs.doom.engine import Engine, Reports
from avrl.errors import UsageError

_PATIENCE = 60  # seconds that one engine may take over one request


class _Watchdog(threading.Thread):
    """Ends this process when its parent has gone or an engine hangs."""

    def __init__(self, parent: int) -> None:
        super().__init__(daemon=True)
        self._parent = parent
        self.busy_since: float | None = None

    def run(self) -> None:
        while True:
            time.sleep(0.5)
            # The end of our input usually says so first, but a fork of the parent may hold the pipe open.
            if os.name == "posix" and os.getppid() != self._parent:
                _leave()
            if (since := self.busy_since) and time.monotonic() - since > _PATIENCE:
                os._exit(1)


def _take_engines_along() -> None:
    """Has the kernel end the engines when this process ends, even by SIGKILL, as it does a closed terminal's jobs."""
    if sys.platform == "win32":
        import win32api
        import win32job

        job, kind = win32job.CreateJobObject(None, ""), win32job.JobObjectExtendedLimitInformation
        limits = win32job.QueryInformationJobObject(job, kind)
        limits["BasicLimitInformation"]["LimitFlags"] |= win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        win32job.SetInformationJobObject(job, kind, limits)
        win32job.AssignProcessToJobObject(job, win32api.GetCurrentProcess())
        job.Detach()  # so the handle stays open for as long as this process lives
    else:
        import fcntl
        import termios

        signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under nohup, the engines would inherit ignoring it
        _, terminal = os.openpty()
        fcntl.ioctl(terminal, termios.TIOCSCTTY)


def _leave() -> NoReturn:
    shutil.rmtree(Path.cwd(), ignore_errors=True)
    os._exit(0)


def main() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # the engines print
    _take_engines_along()
    engines: dict[int, Engine] = {}
    with suppress(EOFError, BrokenPipeError):
        parent, core, settings, reports_path, num_agents, agents = pickle.load(requests)
        cores.keep_to(core)
        watchdog = _Watchdog(parent)
        watchdog.start()
        reports = Reports.open(reports_path, settings, num_agents)
        try:
            for agent in agents:
                watchdog.busy_since = time.monotonic()
                engines[agent] = Engine(settings, reports, agent)
        except UsageError as error:
            pickle.dump(str(error), replies)
            return
        while True:
            watchdog.busy_since = None
            pickle.dump(None, replies)
            batch = pickle.load(requests)
            if batch is None:
                break
            for agent, request in batch:
                watchdog.busy_since = time.monotonic()
                engines[agent].obey(request)
    for engine in engines.values():
        watchdog.busy_since = time.monotonic()
        engine.close()
    _leave()


if __name__ == "__main__":
    main()
