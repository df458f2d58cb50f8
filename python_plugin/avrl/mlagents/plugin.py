"""The entry points that `mlagents-learn` calls."""

from collections.abc import Callable

from mlagents.trainers.settings import RunOptions
from mlagents.trainers.stats import StatsWriter

from avrl.algorithms.settings import SETTINGS
from avrl.mlagents.command import COMMAND
from avrl.mlagents.hearing import AVPOCASettings, AVPOCATrainer, AVSACSettings, AVSACTrainer
from avrl.mlagents.self_play import with_self_play
from avrl.mlagents.trainer import AVTrainer


def register() -> tuple[dict[str, Callable], dict[str, type]]:
    """The trainers' entry point. It is called before `mlagents-learn` reads its arguments."""
    COMMAND.check_arguments()
    trainers = dict.fromkeys(SETTINGS, AVTrainer) | {"av_sac": AVSACTrainer, "av_poca": AVPOCATrainer}
    settings = SETTINGS | {"av_sac": AVSACSettings, "av_poca": AVPOCASettings}
    return {name: with_self_play(trainer) for name, trainer in trainers.items()}, settings


def prepare_run(options: RunOptions) -> list[StatsWriter]:
    """The statistics writers' entry point, which is the only one that is given the run's options."""
    return COMMAND.join(options)
