"""Runs `avrl` in a fork of a process that has done its imports, which saves seconds where a test needs many runs."""

import multiprocessing
import os
import sys
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["avrl.experiments.train", "avrl.experiments.options", "torch._dynamo"])


def _main(folder, words, before):
    from avrl.cli import main

    os.chdir(folder)
    log = os.open("log", os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(log, stream)
    sys.argv = ["avrl", *map(str, words)]
    if before:
        before()
    main()


def start(folder, *words, before=None):
    """`before` is a function, of a module's own, that the fork calls first."""
    Path(folder, "log").write_text("")
    process = _FORKS.Process(target=_main, args=(folder, words, before))
    process.start()
    return process


def avrl(folder, *words, succeeds=True, before=None):
    """Returns all that it printed."""
    process = start(folder, *words, before=before)
    process.join(300)
    process.kill()
    printed = Path(folder, "log").read_text()
    assert (process.exitcode == 0) == succeeds, printed
    return printed
