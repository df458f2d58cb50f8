"""`av_sac` and `av_poca`: ML-Agents' own trainers, with our hearing in front of each of their networks."""

import io
import math
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attr
import numpy as np
import onnx
import torch
from mlagents.trainers.behavior_id_utils import BehaviorIdentifiers
from mlagents.trainers.model_saver.torch_model_saver import TorchModelSaver
from mlagents.trainers.poca.optimizer_torch import POCASettings
from mlagents.trainers.poca.trainer import POCATrainer
from mlagents.trainers.policy.checkpoint_manager import ModelCheckpoint, ModelCheckpointManager
from mlagents.trainers.policy.torch_policy import TorchPolicy
from mlagents.trainers.sac.optimizer_torch import SACSettings
from mlagents.trainers.sac.trainer import SACTrainer
from mlagents.trainers.torch_entities.encoders import VectorInput
from mlagents.trainers.torch_entities.networks import ObservationEncoder
from mlagents.trainers.trainer.rl_trainer import RLTrainer
from mlagents.trainers.training_status import GlobalTrainingStatus
from mlagents.trainers.trajectory import Trajectory
from mlagents_envs.base_env import BehaviorSpec
from torch import Tensor, nn

from avrl.algorithms.learner import not_finite, require_finite
from avrl.audio.format import AudioFormat
from avrl.fields import setting
from avrl.files import write_atomically
from avrl.memory import require_memory
from avrl.networks.blueprint import Sensor
from avrl.networks.export import is_unmarked
from avrl.networks.hearing import LevelEncoder, MelEncoder
from avrl.networks.model_card import ModelCard
from avrl.training.folder import LATEST, TRANSLATION, Run
from avrl.training.learners import sensors_of
from avrl.training.preflight import exporting
from avrl.training.sensor_watch import SensorWatch

_ENCODERS = {"levels": LevelEncoder, "mel": MelEncoder}


@attr.s(auto_attribs=True)
class _HearingSettings:
    audio_encoder: str = setting("levels", "how audio is read", choices=tuple(_ENCODERS))
    audio_sensors: dict[str, str] = setting({}, "vectors that are audio, each with the name that gives its format")


@attr.s(auto_attribs=True)
class AVSACSettings(_HearingSettings, SACSettings):
    pass


@attr.s(auto_attribs=True)
class AVPOCASettings(_HearingSettings, POCASettings):
    pass


class _Ears(VectorInput):
    """Gives the features of one observation in as many values as it has, so that no layer after it changes.

    It has no weights and no memory, so every buffer, demonstration and optimiser stays as ML-Agents made it.
    """

    spread: Tensor

    def __init__(self, audio: AudioFormat, kind: str) -> None:
        super().__init__(audio.size)
        with torch.random.fork_rng(devices=[]):
            self.encoder = _ENCODERS[kind](audio, 1)
            del self.encoder.dense
            # Features of how a sound has changed need a memory, and are always 0 here.
            live = self._features(torch.rand(8, audio.size)).any(dim=0).nonzero()[:, 0]
        places = torch.arange(len(live)) % audio.size
        spread = torch.zeros(self._features(torch.zeros(1, audio.size)).shape[1], audio.size)
        self.register_buffer("spread", spread.index_put((live, places), torch.ones(())), persistent=False)

    def forward(self, inputs: Tensor) -> Tensor:
        return self._features(inputs) @ self.spread

    def _features(self, inputs: Tensor) -> Tensor:
        return self.encoder.prepare(inputs, inputs[:, :1] * inputs.new_zeros(1, self.encoder.memory_size))[0]


class _Hearing(RLTrainer):
    """Comes before a stock trainer among a class's bases."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._sensors: tuple[Sensor, ...] = ()

    @staticmethod
    def create_model_saver(settings: Any, model_path: str, load: bool) -> "_Saver":
        return _Saver(settings, model_path, load and any(Path(model_path).glob("*.pt")))

    def create_policy(self, parsed_behavior_id: BehaviorIdentifiers, behavior_spec: BehaviorSpec) -> TorchPolicy:
        own = self.trainer_settings.hyperparameters
        if not self._sensors:
            self._sensors = self.model_saver.sensors = sensors_of(behavior_spec, own.audio_sensors)
            self._watch = SensorWatch(self._sensors, range(len(self._sensors)))
            size = 4 * sum(math.prod(sensor.shape) for sensor in self._sensors) * own.buffer_size
            require_memory(
                size, f"buffer_size: {own.buffer_size:,} decisions", "Lower it, or use smaller observations."
            )
        policy = super().create_policy(parsed_behavior_id, behavior_spec)
        self._give_ears(policy.actor)
        policy.actor.register_forward_pre_hook(self._forget_at_the_mark)  # only the exporter calls `forward`
        return policy

    def create_optimizer(self) -> Any:
        optimizer = super().create_optimizer()
        for owner in (optimizer, *optimizer.reward_signals.values()):
            for network in (value for value in vars(owner).values() if isinstance(value, nn.Module)):
                self._give_ears(network)
        return optimizer

    def add_policy(self, parsed_behavior_id: BehaviorIdentifiers, policy: TorchPolicy) -> None:
        super().add_policy(parsed_behavior_id, policy)
        if self.is_training:
            with exporting():
                self.model_saver.model()

    def _process_trajectory(self, trajectory: Trajectory) -> None:
        observations = [np.array(seen) for seen in zip(*(step.obs for step in trajectory.steps), strict=True)]
        self._watch.require_numbers(observations)
        self._watch.see(observations, steps=math.ceil(len(trajectory.steps) / 16))
        require_finite(sum(step.reward for step in trajectory.steps), "A reward")
        super()._process_trajectory(trajectory)

    def _checkpoint(self) -> ModelCheckpoint:
        # A second entry for one step would have its files deleted along with the first's.
        listed = ModelCheckpointManager.get_checkpoints(self.brain_name)
        listed[:] = [checkpoint for checkpoint in listed if checkpoint["steps"] != self._step]
        checkpoint = super()._checkpoint()
        Run(Path(self.artifact_path).parent).save_status(GlobalTrainingStatus.saved_state)
        return checkpoint

    def _give_ears(self, network: nn.Module) -> None:
        for encoder in [module for module in network.modules() if isinstance(module, ObservationEncoder)]:
            for index, audio in self._audio():
                encoder.processors[index] = _Ears(audio, self.trainer_settings.hyperparameters.audio_encoder)

    def _forget_at_the_mark(self, actor: nn.Module, given: tuple) -> tuple:
        observations, masks, memory = given
        for index, audio in self._audio() if actor.memory_size else ():
            memory = memory * is_unmarked(observations[index], audio.samples).unsqueeze(2)
        return observations, masks, memory

    def _audio(self) -> Iterator[tuple[int, AudioFormat]]:
        return ((index, sensor.audio) for index, sensor in enumerate(self._sensors) if sensor.audio)


class _Saver(TorchModelSaver):
    """Writes stock's files so that none is ever half done, and gives each model our card."""

    sensors: tuple[Sensor, ...]

    def model(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder, torch.random.fork_rng(devices=[]), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the tracer's, of constants that are meant
            self.export(f"{folder}/model", "")
            proto = onnx.load(f"{folder}/model.onnx")
        card = ModelCard.of(self.sensors, 1.0, 0.0, GlobalTrainingStatus.saved_state.get(TRANSLATION))
        onnx.helper.set_model_props(proto, card.as_metadata())
        return proto.SerializeToString()

    def save_checkpoint(self, behavior_name: str, step: int) -> tuple[str, list[str]]:
        networks = [module for module in self.modules.values() if isinstance(module, nn.Module)]
        if not all(weights.isfinite().all() for network in networks for weights in network.parameters()):
            raise not_finite("A weight")
        torch.save({name: module.state_dict() for name, module in self.modules.items()}, file := io.BytesIO())
        folder, stem, model = Path(self.model_path), f"{behavior_name}-{step}", self.model()
        files = {
            folder / LATEST: file.getvalue(),
            folder / f"{stem}.pt": file.getvalue(),
            folder / f"{stem}.onnx": model,
        }
        for path, data in (files | {Path(f"{folder}.onnx"): model}).items():
            write_atomically(path, data)
        return str(folder / f"{stem}.onnx"), [str(folder / f"{stem}.pt")]

    def copy_final_model(self, source_nn_path: str) -> None:
        """Each checkpoint has done so."""


class AVSACTrainer(_Hearing, SACTrainer):
    pass


class AVPOCATrainer(_Hearing, POCATrainer):
    pass
