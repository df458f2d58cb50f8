"""Saves and loads a learner, in ML-Agents' folder layout. A checkpoint holds only tensors and plain values."""

import io
import pickle
from pathlib import Path
from typing import Any

import torch
from mlagents.trainers.model_saver.model_saver import BaseModelSaver
from mlagents.trainers.settings import TrainerSettings
from mlagents_envs.logging_util import get_logger

from avrl.algorithms.learner import Learner, not_finite
from avrl.errors import UsageError
from avrl.files import write_atomically
from avrl.model_card import ModelCard
from avrl.networks.export import to_onnx

FORMAT_VERSION = 1
LATEST = "checkpoint.pt"
_log = get_logger(__name__)


class CheckpointSaver(BaseModelSaver):
    learner: Learner

    def __init__(self, settings: TrainerSettings, model_path: str, load: bool) -> None:
        self.model_path, self._settings, self._resumes = model_path, settings, load
        self._folder = Path(model_path)

    def register(self, module: Learner) -> None:
        self.learner = module

    def save_checkpoint(self, behavior_name: str, step: int) -> tuple[str, list[str]]:
        weights, model = (self._folder / f"{behavior_name}-{step}.{suffix}" for suffix in ("pt", "onnx"))
        write_atomically(weights, self._save_latest(step))
        self.export(str(model), behavior_name)
        self.copy_final_model(str(model))  # so a run that is killed still has its newest model in the usual place
        return str(model), [str(weights)]

    def export(self, output_filepath: str, behavior_name: str) -> None:
        own, network = self._settings.hyperparameters, self.learner.network
        sensors = network.blueprint.sensors
        card = ModelCard(
            [sensor.name for sensor in sensors],
            [index for index, sensor in enumerate(sensors) if sensor.audio],
            own.audio_probability,
            getattr(own, "epsilon_test", 0.0),
            [sensor.audio.name for sensor in sensors if sensor.audio],
        )
        model = to_onnx(network, self._settings.network_settings.deterministic, card.as_metadata())
        write_atomically(Path(output_filepath), model)

    def copy_final_model(self, source_nn_path: str) -> None:
        write_atomically(Path(f"{self.model_path}.onnx"), Path(source_nn_path).read_bytes())

    def initialize_or_load(self, policy: None = None, training: bool = True) -> int:
        """Returns the step that the run goes on from."""
        has_saved = any(self._folder.glob("*.pt")) or Path(f"{self.model_path}.onnx").exists()
        if self._resumes and (has_saved or not training):
            return self._resume(self._folder / LATEST)
        if self._resumes:
            _log.warning(f"{self._folder} has no checkpoint yet, so it starts from step 0.")
        if self._settings.init_path:
            path = Path(self._settings.init_path)
            self._initialize(path / self._folder.name / LATEST if path.is_dir() else path)
        if training and (self._folder / LATEST).exists():
            self._save_latest(0)  # or a --resume after an early kill would go on with the run that --force replaced
        return 0

    def _save_latest(self, step: int) -> bytes:
        if not self.learner.is_finite():
            raise not_finite("A weight")
        file = io.BytesIO()
        header = {"avrl_format": FORMAT_VERSION, "trainer_type": self._settings.trainer_type, "step": int(step)}
        torch.save(header | self.learner.snapshot(), file)
        write_atomically(self._folder / LATEST, file.getvalue())
        return file.getvalue()

    def _resume(self, path: Path) -> int:
        checkpoint = read_checkpoint(path)
        if checkpoint["trainer_type"] != self._settings.trainer_type:
            raise UsageError(
                f"{path} is from {checkpoint['trainer_type']}. Resume with the config that it was made by."
            )
        saved, wanted = checkpoint["weights"], self.learner.state_dict()
        if misfits := sorted(saved.keys() - wanted.keys()) + _misfits(saved, wanted):
            raise UsageError(
                f"{path} does not fit this game and config; they differ at {', '.join(misfits[:3])}. "
                "Resume with the run's own, or start a new run with --initialize-from, which keeps the layers that fit."
            )
        self.learner.restore(checkpoint)
        _log.info(f"Resuming training from step {checkpoint['step']}.")
        return checkpoint["step"]

    def _initialize(self, path: Path) -> None:
        saved = read_checkpoint(path)["weights"]
        wanted = {name: value for name, value in self.learner.state_dict().items() if not name.startswith("target.")}
        wanted.pop("updates", None)
        misfits = _misfits(saved, wanted)
        self.learner.load_state_dict({name: saved[name] for name in wanted if name not in misfits}, strict=False)
        self.learner.warm_start()
        if misfits:
            _log.warning(f"These start afresh, as {path} has none of their shape: {', '.join(misfits)}.")


def read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    except FileNotFoundError:
        raise UsageError(f"There is no checkpoint {path}. Check the run's id, or start a new run.") from None
    except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, IndexError):
        raise UsageError(f"{path} is damaged, or not ours. Copy one of the numbered checkpoints over it.") from None
    if not isinstance(checkpoint, dict) or "avrl_format" not in checkpoint:
        raise UsageError(
            f"{path} was not written by av_ppo or av_dqn, whose networks differ from stock's. Start a new run."
        )
    if checkpoint["avrl_format"] > FORMAT_VERSION:
        raise UsageError(f"{path} is from a newer avrl (format {checkpoint['avrl_format']}). Upgrade avrl.")
    return checkpoint


def _misfits(saved: dict[str, torch.Tensor], wanted: dict[str, torch.Tensor]) -> list[str]:
    return [name for name, value in wanted.items() if name not in saved or saved[name].shape != value.shape]
