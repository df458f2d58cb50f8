"""Carries out a run: in our own loop, or in ML-Agents' controller if it has self-play or one of its trainers."""

import sys
from collections.abc import Sequence
from contextlib import suppress

from mlagents.trainers.learn import write_timing_tree
from mlagents.trainers.stats import StatsWriter
from mlagents_envs.exception import UnityCommunicatorStoppedException
from mlagents_envs.timers import reset_timers

from avrl.config.behaviors import is_ours
from avrl.files import quoted
from avrl.mlagents import controller
from avrl.training import loop, trust
from avrl.training.folder import Training
from avrl.training.progress import RunProgress
from avrl.training.statistics import stock_writers


class SavedInterrupt(KeyboardInterrupt):
    """Ctrl-C, after which the run was saved."""


def carry_out(training: Training, listeners: Sequence[StatsWriter] = ()) -> None:
    if training.is_finished():
        return print(training.finished_message(), file=sys.stderr)
    is_plain = all(is_ours(settings) and not settings.self_play for settings in training.spec.sections())
    train = loop.train if is_plain else controller.train
    progress, stopped = RunProgress(is_endless=not training.learns), False
    trust.grant(training.spec)
    reset_timers()
    with training.holding_folder(), stock_writers(training) as writers:
        try:
            with progress.bar, suppress(UnityCommunicatorStoppedException):  # the Editor's Stop
                train(training, progress, [progress, *writers, *listeners])
        except KeyboardInterrupt:
            if not progress.results():
                raise
            stopped = True
        if training.has_begun:
            write_timing_tree(str(training.run.logs))
    with suppress(OSError):  # a terminal that has been closed
        _report(training, progress)
    if stopped:
        raise SavedInterrupt


def _report(training: Training, progress: RunProgress) -> None:
    for name, sentence in progress.results().items():
        print(sentence)
        if training.learns:
            print(f"The model is {training.run.path / name}.onnx")
    if training.has_begun:
        print(f"Test it with: avrl eval {quoted(training.run.path)}")
