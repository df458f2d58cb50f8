"""How `mlagents-learn` launches a player, and how the player notices that it was killed.

It launches a player from a worker process, which holds the connection. On Linux that worker is a fork, which waits
for ever when the trainer is killed, so the connection never breaks.
"""

import os
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

UNITY_FLAGS = ("-logfile", "-nographics", "-batchmode")  # in any letter case


def stop_when_trainer_dies() -> None:
    """If a fork launched this process as ML-Agents does, sends it SIGTERM once that fork has lost its parent."""
    with suppress(OSError):  # only Linux has /proc, and only it needs this
        worker = os.getppid()
        trainer = _parent_of(worker)
        if os.getsid(0) == os.getpid() and _command_of(worker) == _command_of(trainer):
            threading.Thread(target=_watch, args=(worker, trainer), daemon=True).start()


def _watch(worker: int, trainer: int) -> None:
    with suppress(OSError):  # a worker that dies breaks the connection
        while _parent_of(worker) == trainer:
            time.sleep(1)
        os.kill(os.getpid(), signal.SIGTERM)


def _parent_of(pid: int) -> int:
    return int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])


def _command_of(pid: int) -> bytes:
    return Path(f"/proc/{pid}/cmdline").read_bytes()
