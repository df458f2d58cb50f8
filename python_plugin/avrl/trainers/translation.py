"""Turns ML-Agents' description of a behaviour, and its settings, into a learner."""

import attr
from mlagents.trainers.settings import (
    ConditioningType,
    NetworkSettings,
    RewardSignalType,
    TrainerSettings,
)
from mlagents_envs.base_env import BehaviorSpec, DimensionProperty, ObservationSpec, ObservationType
from mlagents_envs.logging_util import get_logger

from avrl.algorithms.curiosity import CuriositySignal
from avrl.algorithms.dqn import DQN, DQNSettings
from avrl.algorithms.learner import Learner, LearnerSettings, Signal
from avrl.algorithms.ppo import PPO, PPOSettings
from avrl.audio.format import AudioFormat
from avrl.errors import UsageError
from avrl.networks.blueprint import Actions, Blueprint, Sensor
from avrl.networks.custom import import_encoder
from avrl.trainers.preflight import require_memory

SETTINGS: dict[str, type] = {"av_ppo": PPOSettings, "av_dqn": DQNSettings}
_log = get_logger(__name__)


def is_ours(settings: TrainerSettings | None) -> bool:
    return settings is not None and settings.trainer_type in SETTINGS


def unsupported(settings: TrainerSettings) -> list[str]:
    """A message for each stock setting that would be ignored, and for each pair of settings that clash."""
    own, network, is_dqn = settings.hyperparameters, settings.network_settings, _is_dqn(settings)
    signals = [RewardSignalType.EXTRINSIC] if is_dqn else [RewardSignalType.EXTRINSIC, RewardSignalType.CURIOSITY]
    names = [name for name in ("self_play", "behavioral_cloning") if getattr(settings, name) is not None]
    names += [f"reward_signals.{kind.value}" for kind in settings.reward_signals if kind not in signals]
    if is_dqn and network.memory:
        names.append("network_settings.memory")
    if curiosity := settings.reward_signals.get(RewardSignalType.CURIOSITY):
        # Curiosity shares the policy's encoder, so it cannot have another.
        for name in ("normalize", "vis_encode_type", "memory", "goal_conditioning_type"):
            if getattr(curiosity.network_settings, name) not in (
                getattr(NetworkSettings(), name),
                getattr(network, name),
            ):
                names.append(f"reward_signals.curiosity.network_settings.{name}")
    faults = [f"{settings.trainer_type} does not implement {name}. Remove it, or use ppo." for name in names]
    if own.camera_grid and network.vis_encode_type != NetworkSettings().vis_encode_type:
        faults.append("camera_grid replaces the CNN that vis_encode_type chooses. Remove one of them.")
    reads_levels = own.audio_encoder in ("levels", "mel") and "audio" not in own.custom_encoders
    if own.loudness_reward and (not reads_levels or own.senses == "vision"):
        faults.append("loudness_reward needs audio, read by audio_encoder: levels or mel. Set it to 0.")
    if min(network.hidden_units, network.num_layers) < 1:
        faults.append("network_settings: hidden_units and num_layers are each at least 1.")
    for path in own.custom_encoders.values():
        try:
            import_encoder(path)
        except UsageError as error:
            faults.append(str(error))
    return faults


def make_learner(settings: TrainerSettings, spec: BehaviorSpec, seed: int) -> Learner:
    blueprint, signals = _blueprint(settings, spec), settings.reward_signals
    require_memory(blueprint, settings.hyperparameters.buffer_size)
    extrinsic, curiosity = Signal(strength=0), None
    if given := signals.get(RewardSignalType.EXTRINSIC):
        extrinsic = Signal(given.gamma, given.strength)
    if _is_dqn(settings):
        return DQN(blueprint, settings.hyperparameters, extrinsic, seed)
    if given := signals.get(RewardSignalType.CURIOSITY):
        layers = given.network_settings
        curiosity = CuriositySignal(
            given.gamma, given.strength, given.learning_rate, layers.hidden_units, layers.num_layers
        )
    return PPO(blueprint, settings.hyperparameters, extrinsic, curiosity, seed)


def _is_dqn(settings: TrainerSettings) -> bool:
    return isinstance(settings.hyperparameters, DQNSettings)


def _blueprint(settings: TrainerSettings, spec: BehaviorSpec) -> Blueprint:
    own: LearnerSettings = settings.hyperparameters
    network, memory = settings.network_settings, settings.network_settings.memory
    names = [observation.name for observation in spec.observation_specs]
    if unknown := [name for name in own.audio_sensors if name not in names]:
        raise UsageError(f"audio_sensors names {', '.join(unknown)}, but the game's sensors are {', '.join(names)}.")
    sensors = tuple(sensor_of(observation, own.audio_sensors) for observation in spec.observation_specs)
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
