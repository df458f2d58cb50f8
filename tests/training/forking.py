"""Runs a command in a fork of a process that has done its imports, which saves seconds where a test needs many runs."""

import atexit
import multiprocessing
import os
import sys
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["avrl.running", "avrl.training.planning", "torch._dynamo"])


def _main(folder, words, before, variables):
    from avrl.cli import main
    from mlagents.trainers import learn

    os.chdir(folder)
    os.environ.update(variables)
    log = os.open("log", os.O_WRONLY | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(log, stream)
    sys.argv = list(map(str, words))
    if before:
        before()
    if words[0] == "avrl":
        return main()
    multiprocessing.set_start_method("fork", force=True)
    try:  # as the interpreter would, but a fork does not
        learn.main()
    except Exception:
        sys.excepthook(*sys.exc_info())
        sys.exit(1)
    finally:
        atexit._run_exitfuncs()


def start(folder, *words, before=None, program="avrl"):
    """`before` is a function, of a module's own, that the fork calls first."""
    Path(folder, "log").write_text("")
    process = _FORKS.Process(target=_main, args=(folder, [program, *words], before, dict(os.environ)))
    process.start()
    return process


def avrl(folder, *words, succeeds=True, **options):
    """Returns all that it printed."""
    process = start(folder, *words, **options)
    process.join(300)
    process.kill()
    printed = Path(folder, "log").read_text()
    assert (process.exitcode == 0) == succeeds, printed
    return printed


def learn(folder, *words, **options):
    return avrl(folder, *words, program="mlagents-learn", **options)
