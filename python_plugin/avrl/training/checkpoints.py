"""Saves and loads a learner. A checkpoint holds only tensors and plain values."""

import io
import logging
import pickle
from pathlib import Path
from typing import Any

import torch
from mlagents.trainers.settings import TrainerSettings

from avrl.algorithms.learner import Learner, not_finite
from avrl.errors import UsageError
from avrl.files import write_atomically
from avrl.networks.export import to_onnx
from avrl.networks.model_card import ModelCard
from avrl.training.folder import LATEST
from avrl.training.migration import from_format_1

FORMAT_VERSION = 2
_log = logging.getLogger(__name__)


def save(
    learner: Learner, settings: TrainerSettings, folder: Path, step: int, translation: dict[str, Any] | None
) -> None:
    """Writes the checkpoint and the model, each under its step and as the latest. `folder` is the behaviour's."""
    if not learner.is_finite():
        raise not_finite("A weight")
    header = {"avrl_format": FORMAT_VERSION, "trainer_type": settings.trainer_type, "step": step}
    torch.save(header | learner.snapshot(), weights := io.BytesIO())
    write_atomically(folder / LATEST, weights.getvalue())
    write_atomically(folder / f"{folder.name}-{step}.pt", weights.getvalue())
    own, sensors = settings.hyperparameters, learner.network.blueprint.sensors
    card = ModelCard.of(sensors, own.audio_probability, getattr(own, "epsilon_test", 0.0), translation)
    model = to_onnx(learner.network, settings.network_settings.deterministic, card.as_metadata())
    write_atomically(folder / f"{folder.name}-{step}.onnx", model)
    write_atomically(folder.with_name(f"{folder.name}.onnx"), model)


def resume(learner: Learner, settings: TrainerSettings, path: Path) -> int:
    """Returns the step that the run goes on from."""
    checkpoint = _read_for(learner, path)
    if checkpoint["trainer_type"] != settings.trainer_type:
        raise UsageError(f"{path} is from {checkpoint['trainer_type']}. Resume with the config that it was made by.")
    saved, wanted = checkpoint["weights"], learner.state_dict()
    if misfits := sorted(saved.keys() - wanted.keys()) + _misfits(saved, wanted):
        raise UsageError(
            f"{path} does not fit this game and config; they differ at {', '.join(misfits[:3])}. "
            "Resume with the run's own, or start a new run with --initialize-from, which keeps the layers that fit."
        )
    learner.restore(checkpoint)
    return checkpoint["step"]


def initialize(learner: Learner, path: Path) -> None:
    saved, wanted = _read_for(learner, path)["weights"], learner.inheritable()
    misfits = _misfits(saved, wanted)
    learner.load_state_dict({name: saved[name] for name in wanted if name not in misfits}, strict=False)
    learner.warm_start()
    if misfits:
        _log.warning(f"These start afresh, as {path} has none of their shape: {', '.join(misfits)}.")


def read_tensors(path: Path) -> Any:
    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except FileNotFoundError:
        raise UsageError(f"There is no checkpoint {path}. Check the run's id, or start a new run.") from None
    except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, IndexError):
        raise UsageError(f"{path} is damaged, or not ours. Copy one of the numbered checkpoints over it.") from None


def read_checkpoint(path: Path) -> dict[str, Any]:
    checkpoint = read_tensors(path)
    if not isinstance(checkpoint, dict) or "avrl_format" not in checkpoint:
        raise UsageError(
            f"{path} was not written by av_ppo or av_dqn, whose networks differ from stock's. Start a new run."
        )
    if checkpoint["avrl_format"] > FORMAT_VERSION:
        raise UsageError(f"{path} is from a newer avrl (format {checkpoint['avrl_format']}). Upgrade avrl.")
    return checkpoint


def _read_for(learner: Learner, path: Path) -> dict[str, Any]:
    checkpoint = read_checkpoint(path)
    return from_format_1(checkpoint, learner) if checkpoint["avrl_format"] == 1 else checkpoint


def _misfits(saved: dict[str, torch.Tensor], wanted: dict[str, torch.Tensor]) -> list[str]:
    return [name for name, value in wanted.items() if name not in saved or saved[name].shape != value.shape]
