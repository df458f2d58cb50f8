"""One encoder for each sensor that is used, with their outputs side by side."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from avrl.errors import UsageError
from avrl.networks.blueprint import Blueprint, Sensor
from avrl.networks.cameras import ConvolutionalEncoder, GridEncoder, LightEncoder, cpu_has_bf16
from avrl.networks.custom import CustomEncoder
from avrl.networks.hearing import LevelEncoder, MelEncoder
from avrl.networks.layers import SensorEncoder
from avrl.networks.paper_audio import ConvolutionalAudioEncoder, RawEncoder, SpectrogramEncoder
from avrl.networks.vectors import SetEncoder, VectorEncoder

_AUDIO_ENCODERS = {
    "levels": LevelEncoder,
    "mel": MelEncoder,
    "raw": RawEncoder,
    "conv": ConvolutionalAudioEncoder,
    "spectrogram": SpectrogramEncoder,
}


class FusionEncoder(nn.Module):
    """`inputs` are what `prepare` made of the observations, one for each sensor in `used`."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        senses = blueprint.choices.senses
        #: Indices into the blueprint's sensors.
        self.used = [index for index, sensor in enumerate(blueprint.sensors) if _is_used(sensor, senses)]
        sensors = [blueprint.sensors[index] for index in self.used]
        if senses != "both" and not any(sensor.audio or sensor.is_camera for sensor in sensors):
            names = ", ".join(sensor.name for sensor in blueprint.sensors)
            raise UsageError(f"senses is {senses}, but the game has no such sensor; it has {names}. Set senses: both.")
        if not sensors:
            raise UsageError("The agent observes nothing. Give it a sensor.")
        others = [_encoder(sensor, blueprint) for sensor in sensors]
        context = sum(encoder.size for encoder in others if encoder)
        self.encoders = [
            encoder or SetEncoder(sensor.shape, blueprint.hidden_units, context)
            for sensor, encoder in zip(sensors, others, strict=True)
        ]
        self.by_sensor = nn.ModuleDict(dict(zip(map(str, self.used), self.encoders, strict=True)))
        self.memory_size = sum(encoder.memory_size for encoder in self.encoders)
        self.size = 0
        self.goal_columns: list[int] = []
        for sensor, encoder in zip(sensors, self.encoders, strict=True):
            if sensor.is_goal and blueprint.condition_on_goals:
                self.goal_columns += range(self.size, self.size + encoder.size)
            self.size += encoder.size

    def prepare(self, observations: Sequence[Tensor], memory: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """The inputs, and the pieces of the next memory."""
        inputs, memories, start = [], [], 0
        for index, encoder in zip(self.used, self.encoders, strict=True):
            prepared, kept = encoder.prepare(observations[index], memory[:, start : start + encoder.memory_size])
            inputs.append(prepared)
            memories += [kept] if encoder.memory_size else []
            start += encoder.memory_size
        return inputs, memories

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        pairs = self._pairs(inputs, SensorEncoder)
        encoded = {encoder: encoder(prepared) for encoder, prepared in pairs if not isinstance(encoder, SetEncoder)}
        if sets := self._pairs(inputs, SetEncoder):
            context = torch.cat(list(encoded.values()), dim=1) if encoded else None
            encoded |= {encoder: encoder(entities, context) for encoder, entities in sets}
        return torch.cat([encoded[encoder] for encoder in self.encoders], dim=1)

    def absorb(self, inputs: Sequence[Tensor]) -> None:
        for encoder, prepared in self._pairs(inputs, SensorEncoder):
            encoder.absorb(prepared)

    def loudness_gain(self, inputs: Sequence[Tensor]) -> Tensor | int:
        return sum(encoder.gain(features) for encoder, features in self._pairs(inputs, LevelEncoder))

    def power(self, inputs: Sequence[Tensor]) -> Tensor | int:
        return sum(encoder.power(features) for encoder, features in self._pairs(inputs, LevelEncoder))

    def looming(self, inputs: Sequence[Tensor]) -> Tensor | int:
        """Between consecutive rows, how surely the view draws nearer. It is 0 without the light CNN."""
        return sum(encoder.looming(cells) for encoder, cells in self._pairs(inputs, LightEncoder))

    def vectors(self, inputs: Sequence[Tensor]) -> Tensor:
        return torch.cat([vectors.flatten(1) for _, vectors in self._pairs(inputs, VectorEncoder)], dim=1)

    def has(self, kind: type[SensorEncoder]) -> bool:
        return any(isinstance(encoder, kind) for encoder in self.encoders)

    def _pairs(self, inputs: Sequence[Tensor], kind: type) -> list[tuple]:
        return [pair for pair in zip(self.encoders, inputs, strict=True) if isinstance(pair[0], kind)]


def reads_levels(blueprint: Blueprint) -> bool:
    choices = blueprint.choices
    heard = [sensor for sensor in blueprint.sensors if sensor.audio and _is_used(sensor, choices.senses)]
    has_ours = any(not _custom_path(sensor, blueprint) for sensor in heard)
    return has_ours and issubclass(_AUDIO_ENCODERS[choices.audio_encoder], LevelEncoder)


def reads_vectors(blueprint: Blueprint) -> bool:
    others = (sensor for sensor in blueprint.sensors if not (sensor.audio or sensor.is_camera or sensor.is_set))
    return any(not _custom_path(sensor, blueprint) for sensor in others)


def _custom_path(sensor: Sensor, blueprint: Blueprint) -> str | None:
    paths = blueprint.choices.custom_encoders
    return paths.get(sensor.name) or paths.get(sensor.kind)


def _is_used(sensor: Sensor, senses: str) -> bool:
    return not (sensor.audio and senses == "vision") and not (sensor.is_camera and senses == "audio")


def _encoder(sensor: Sensor, blueprint: Blueprint) -> SensorEncoder | None:
    """None for a set, whose encoder is built on the others."""
    choices, units = blueprint.choices, blueprint.hidden_units
    if path := _custom_path(sensor, blueprint):
        return CustomEncoder(path, sensor, units)
    if sensor.audio:
        return _AUDIO_ENCODERS[choices.audio_encoder](sensor.audio, units)
    if sensor.is_camera and choices.camera_grid:
        return GridEncoder(sensor.shape, units, choices.camera_grid)
    if sensor.is_camera and choices.light_cnn and blueprint.vis_encode_type == "simple":
        return LightEncoder(sensor.shape, units)
    if sensor.is_camera:
        bf16 = choices.precision == "auto" and cpu_has_bf16()
        return ConvolutionalEncoder(sensor.shape, units, blueprint.vis_encode_type, bf16)
    return None if sensor.is_set else VectorEncoder(sensor.shape, blueprint.normalize)
