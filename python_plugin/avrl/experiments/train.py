"""`avrl train`: ML-Agents' own controller and results folder, with our environments in-process."""

import logging
import os
import secrets
import shlex
import shutil
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from mlagents import torch_utils
from mlagents.plugins.stats_writer import register_stats_writer_plugins
from mlagents.trainers.directory_utils import setup_init_path, validate_existing_directories
from mlagents.trainers.env_manager import EnvManager
from mlagents.trainers.environment_parameter_manager import EnvironmentParameterManager
from mlagents.trainers.learn import TRAINING_STATUS_FILE_NAME, write_timing_tree
from mlagents.trainers.settings import RunOptions
from mlagents.trainers.stats import StatsReporter
from mlagents.trainers.subprocess_env_manager import SubprocessEnvManager
from mlagents.trainers.trainer import TrainerFactory
from mlagents.trainers.trainer_controller import TrainerController
from mlagents.trainers.training_status import GlobalTrainingStatus
from mlagents_envs import logging_util

from avrl.envs.lockstep import BEHAVIOR
from avrl.envs.registry import in_process
from avrl.envs.unity import LocalUnityEnvironment
from avrl.experiments.progress import ProgressWriter
from avrl.trainers.in_process import InProcessEnvManager
from avrl.trainers.run_files import drop_damaged_status, save_configuration, save_status
from avrl.trainers.translation import is_ours


def train(options: RunOptions) -> bool:
    """False if it was interrupted."""
    logging_util.set_log_level(logging.DEBUG if options.debug else logging.WARNING)
    torch_utils.set_torch_config(options.torch_settings)
    saving = options.checkpoint_settings
    validate_existing_directories(saving.write_path, saving.resume, saving.force, saving.maybe_init_path)
    if options.env_settings.seed == -1:
        options.env_settings.seed = secrets.randbelow(10_000)  # recorded, so the run can be repeated
    run = Path(saving.write_path)
    is_new = not run.exists()
    progress = ProgressWriter(options)
    try:
        finished = _train(options, progress)
    finally:
        # A run that never began must not take up its id.
        if is_new and not any(behavior.step for behavior in progress.behaviors.values()):
            shutil.rmtree(run, ignore_errors=True)
    _report(progress, run, saved=not saving.inference)
    return finished


def _train(options: RunOptions, progress: ProgressWriter) -> bool:
    saving, seed = options.checkpoint_settings, options.env_settings.seed
    if not os.path.isdir(saving.write_path):
        save_configuration(options)  # first, so that no kill leaves a folder that --resume cannot go on from
    os.makedirs(saving.run_logs_dir, exist_ok=True)
    if saving.resume:
        drop_damaged_status(Path(saving.write_path))
        GlobalTrainingStatus.load_state(os.path.join(saving.run_logs_dir, TRAINING_STATUS_FILE_NAME))
    elif saving.maybe_init_path:
        setup_init_path(options.behaviors, saving.maybe_init_path)
    with closing(_env_manager(options)) as env_manager:
        for writer in (*register_stats_writer_plugins(options), progress):
            StatsReporter.add_writer(writer)
        parameters = EnvironmentParameterManager(options.environment_parameters, seed, restore=saving.resume)
        learns = not saving.inference
        trainers = TrainerFactory(options.behaviors, saving.write_path, learns, saving.resume, seed, parameters)
        controller = TrainerController(trainers, saving.write_path, saving.run_id, parameters, learns, seed)
        with progress.bar:
            controller.start_learning(env_manager)
    if learns:
        save_configuration(options)
        save_status(Path(saving.write_path))
        write_timing_tree(saving.run_logs_dir)
    return not controller._not_done_training()


def _env_manager(options: RunOptions) -> EnvManager:
    game, engine = options.env_settings, options.engine_settings
    if game.env_path and (found := in_process(game.env_path)):
        env_class, options_class = found
        env_options = options_class.from_mapping(options_class.parse_flags(game.env_args or []))
        agents = game.num_areas * game.num_envs
        ours = is_ours(options.behaviors[BEHAVIOR])
        return InProcessEnvManager(lambda channels: env_class(env_options, agents, game.seed, channels), ours)
    if game.env_path is None:
        print("Waiting for the Unity Editor. Press Play.", file=sys.stderr)
    launch = partial(
        LocalUnityEnvironment,
        game.env_path,
        base_port=game.base_port if game.env_path else None,
        num_areas=game.num_areas,
        no_graphics=engine.no_graphics,
        no_graphics_monitor=engine.no_graphics_monitor,
        additional_args=game.env_args,
        log_folder=os.path.abspath(options.checkpoint_settings.run_logs_dir),
        timeout_wait=game.timeout_wait,
    )
    seed = game.seed
    return SubprocessEnvManager(
        lambda worker, channels: launch(worker, seed=seed + worker, side_channels=channels), options, game.num_envs
    )


def _report(progress: ProgressWriter, run: Path, saved: bool) -> None:
    played = {name: behavior for name, behavior in progress.behaviors.items() if behavior.step}
    for name, behavior in played.items():
        recent = f" over its last {len(behavior.rewards)} episodes" if behavior.rewards else ""
        print(f"{name}, in {behavior.latest - behavior.began:.0f} s: {behavior.status}{recent}.")
        if saved:
            print(f"The model is {run / name}.onnx")
    if played and saved:
        print(f"Test it with: avrl eval {shlex.quote(str(run))}")
