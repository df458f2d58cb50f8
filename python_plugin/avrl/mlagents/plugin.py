"""The entry points that `mlagents-learn` calls."""

from mlagents.trainers.settings import RunOptions
from mlagents.trainers.stats import StatsWriter

from avrl.algorithms.settings import SETTINGS
from avrl.mlagents.command import COMMAND
from avrl.mlagents.trainer import AVTrainer


def register() -> tuple[dict[str, type], dict[str, type]]:
    """The trainers' entry point. It is called before `mlagents-learn` reads its arguments."""
    COMMAND.check_arguments()
    return dict.fromkeys(SETTINGS, AVTrainer), dict(SETTINGS)


def prepare_run(options: RunOptions) -> list[StatsWriter]:
    """The statistics writers' entry point, which is the only one that is given the run's options."""
    return COMMAND.join(options)
