"""The entry points that `mlagents-learn` calls."""

from mlagents.trainers.cli_utils import DetectDefault
from mlagents.trainers.settings import RunOptions, TrainerSettings
from mlagents.trainers.stats import StatsWriter

from avrl.trainers import stock_command
from avrl.trainers.behaviors import Behaviors, UnusedSections
from avrl.trainers.machine import reuse_freed_memory
from avrl.trainers.run_files import save_configuration
from avrl.trainers.trainer import AVTrainer
from avrl.trainers.translation import SETTINGS, is_ours


def register() -> tuple[dict[str, type], dict[str, type]]:
    types: dict[str, type] = dict.fromkeys(SETTINGS, AVTrainer)
    if stock_command.is_running():
        stock_command.check_command_line(types)
    return types, dict(SETTINGS)


def prepare_run(options: RunOptions) -> list[StatsWriter]:
    """The statistics writers' entry point, which is a plugin's only sight of the run's own options."""
    if not any(map(is_ours, [*options.behaviors.values(), options.default_settings])):
        return []
    reuse_freed_memory()  # now, so that the processes that talk to the games inherit it
    if not options.checkpoint_settings.resume:
        save_configuration(options)
    # ML-Agents applies these flags only to the behaviours that a config lists by name.
    if is_ours(defaults := TrainerSettings.default_override):
        defaults.init_path = defaults.init_path or options.checkpoint_settings.maybe_init_path
        defaults.network_settings.deterministic |= "deterministic" in DetectDefault.non_default_args
    options.behaviors = Behaviors(options.behaviors)
    return [UnusedSections(options.behaviors)]
