"""The entry points that `mlagents-learn` calls."""

from mlagents.trainers.cli_utils import DetectDefault
from mlagents.trainers.settings import RunOptions, TrainerSettings

from avrl.algorithms.dqn import DQNSettings
from avrl.algorithms.ppo import PPOSettings
from avrl.trainers.machine import reuse_freed_memory
from avrl.trainers.run_files import save_configuration
from avrl.trainers.trainer import AVTrainer

SETTINGS = {"av_ppo": PPOSettings, "av_dqn": DQNSettings}


def register() -> tuple[dict[str, type], dict[str, type]]:
    return dict.fromkeys(SETTINGS, AVTrainer), dict(SETTINGS)


def our_settings(options: RunOptions) -> list[TrainerSettings]:
    everything = [*options.behaviors.values(), options.default_settings]
    return [settings for settings in everything if settings and settings.trainer_type in SETTINGS]


def prepare_run(options: RunOptions) -> list:
    """The statistics writers' entry point, which is a plugin's only sight of the whole run. It adds no writer."""
    if our_settings(options):
        reuse_freed_memory()  # now, so that the processes that talk to the games inherit it
        if not options.checkpoint_settings.resume:
            save_configuration(options)
    # ML-Agents applies these flags only to the behaviours that a config lists by name.
    defaults = TrainerSettings.default_override
    if defaults and defaults.trainer_type in SETTINGS:
        defaults.init_path = defaults.init_path or options.checkpoint_settings.maybe_init_path
        defaults.network_settings.deterministic |= "deterministic" in DetectDefault.non_default_args
    return []
