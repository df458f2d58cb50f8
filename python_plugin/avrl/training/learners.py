"""Turns ML-Agents' description of a behaviour, and its settings, into a learner."""

import logging
from functools import cache, partial

import attr
from mlagents.trainers.settings import (
    ConditioningType,
    RewardSignalType,
    TrainerSettings,
)
from mlagents_envs.base_env import BehaviorSpec, DimensionProperty, ObservationSpec, ObservationType

from avrl.algorithms.curiosity import CuriositySignal
from avrl.algorithms.dqn import DQN
from avrl.algorithms.learner import AddedSignal, Learner, Signal
from avrl.algorithms.ppo import PPO
from avrl.algorithms.settings import DQNSettings, LearnerSettings
from avrl.audio.format import AudioFormat
from avrl.errors import UsageError
from avrl.networks.blueprint import Actions, Blueprint, Sensor
from avrl.networks.fusion import reads_levels
from avrl.training.preflight import require_room
from avrl.training.signals.cloning import Cloning
from avrl.training.signals.demos import read_demonstrations
from avrl.training.signals.gail import Gail
from avrl.training.signals.rnd import Rnd

_log = logging.getLogger(__name__)


def make_learner(settings: TrainerSettings, spec: BehaviorSpec, seed: int) -> Learner:
    blueprint, signals = _blueprint(settings, spec), settings.reward_signals
    own = settings.hyperparameters
    hears = own.senses != "vision" and any(sensor.audio for sensor in blueprint.sensors)
    if own.sound_curiosity and hears and not reads_levels(blueprint):
        _log.warning("sound_curiosity is off: it needs audio that is read by audio_encoder: levels or mel.")
    require_room(blueprint, own)
    extrinsic, curiosity = Signal(strength=0), None
    if given := signals.get(RewardSignalType.EXTRINSIC):
        extrinsic = Signal(given.gamma, given.strength)
    if isinstance(own, DQNSettings):
        return DQN(blueprint, own, extrinsic, seed)
    if given := signals.get(RewardSignalType.CURIOSITY):
        layers = given.network_settings
        curiosity = CuriositySignal(
            given.gamma, given.strength, given.learning_rate, layers.hidden_units, layers.num_layers
        )
    demos = cache(partial(read_demonstrations, spec=spec, blueprint=blueprint))
    added: dict[str, AddedSignal] = {}
    if given := signals.get(RewardSignalType.GAIL):
        added["Gail"] = Gail(given, blueprint, demos(given.demo_path))
    if given := signals.get(RewardSignalType.RND):
        added["Rnd"] = Rnd(given, blueprint)
    learner = PPO(blueprint, own, extrinsic, curiosity, seed, added)
    if given := settings.behavioral_cloning:
        learner.imitate = Cloning(learner, given, settings.max_steps, demos(given.demo_path))
    return learner


def _blueprint(settings: TrainerSettings, spec: BehaviorSpec) -> Blueprint:
    own: LearnerSettings = settings.hyperparameters
    network, memory = settings.network_settings, settings.network_settings.memory
    sensors, names = (
        sensors_of(spec, own.audio_sensors, own.senses != "vision"),
        [each.name for each in spec.observation_specs],
    )
    keys = list(dict.fromkeys([*names, *(sensor.kind for sensor in sensors)]))
    if unknown := [key for key in own.custom_encoders if key not in keys]:
        raise UsageError(f"custom_encoders names {', '.join(unknown)}. In this game, name one of: {', '.join(keys)}.")
    actions = Actions(spec.action_spec.continuous_size, tuple(map(int, spec.action_spec.discrete_branches)))
    if own.action_prior and len(own.action_prior) != actions.choices:
        # Not an error, as every shipped config runs on every shipped game.
        _log.warning(f"action_prior is off: it has {len(own.action_prior)} weights, for {actions.choices} actions.")
        own = attr.evolve(own, action_prior=[])
    return Blueprint(
        sensors,
        actions,
        own,
        network.hidden_units,
        network.num_layers,
        network.vis_encode_type.value,
        network.normalize,
        memory.memory_size if memory else 0,
        memory.sequence_length if memory else 1,
        network.goal_conditioning_type == ConditioningType.HYPER,
    )


def sensors_of(spec: BehaviorSpec, declared: dict[str, str], listens: bool = True) -> tuple[Sensor, ...]:
    """Also refuses a behaviour that cannot act, and warns of one that cannot hear."""
    names, (continuous, branches) = [observation.name for observation in spec.observation_specs], spec.action_spec
    if unknown := [name for name in declared if name not in names]:
        raise UsageError(f"audio_sensors names {', '.join(unknown)}, but the game's sensors are {', '.join(names)}.")
    if 0 in branches or not (continuous or branches):
        fault = f"Discrete branch {list(branches).index(0)} has size 0" if branches else "The agent has no actions"
        raise UsageError(f"{fault}. In Unity, set Actions under Behavior Parameters; each branch needs at least one.")
    sensors = tuple(sensor_of(observation, declared) for observation in spec.observation_specs)
    if listens and not any(sensor.audio for sensor in sensors):
        _log.warning(
            f"None of the sensors {', '.join(names)} is known to be audio, so the agent will not hear. "
            "If one is, name it under audio_sensors."
        )
    return sensors


def sensor_of(spec: ObservationSpec, declared: dict[str, str]) -> Sensor:
    shape = tuple(map(int, spec.shape))
    audio = AudioFormat.from_name(declared.get(spec.name, spec.name), shape[0]) if len(shape) == 1 else None
    if spec.name in declared and audio is None:
        raise UsageError(
            f"audio_sensors: {spec.name} must be a flat vector, and its format a name such as AudioSensor_2ch. "
            f"Its shape is {shape} and its format {declared[spec.name]}."
        )
    is_set = len(shape) == 2 and spec.dimension_property[0] == DimensionProperty.VARIABLE_SIZE
    return Sensor(spec.name, shape, audio, is_set, spec.observation_type == ObservationType.GOAL_SIGNAL)
