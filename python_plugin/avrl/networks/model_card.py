"""What our ONNX models say about themselves, beyond what Unity reads."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from avrl.networks.blueprint import Sensor

_KEY = "avrl"


@dataclass(frozen=True)
class ModelCard:
    sensors: list[str]  # the names of `obs_0`, `obs_1`...
    audio_inputs: list[int]
    audio_probability: float
    test_epsilon: float  # the chance of a random action in tests
    audio_names: list[str] = field(default_factory=list)  # their formats, if `audio_sensors` may have declared some
    translation: dict[str, Any] | None = None  # from and to the forms of a Gymnasium game

    @staticmethod
    def of(sensors: Sequence[Sensor], probability: float, epsilon: float, translation: Any) -> "ModelCard":
        audio = {index: sensor.audio.name for index, sensor in enumerate(sensors) if sensor.audio}
        names = [sensor.name for sensor in sensors]
        return ModelCard(names, list(audio), probability, epsilon, list(audio.values()), translation)

    def as_metadata(self) -> dict[str, str]:
        return {_KEY: json.dumps(asdict(self))}

    @staticmethod
    def from_metadata(metadata: Mapping[str, str]) -> "ModelCard | None":
        """None for a stock trainer's model."""
        return ModelCard(**json.loads(metadata[_KEY])) if _KEY in metadata else None
