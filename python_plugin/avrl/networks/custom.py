"""A user's own `nn.Module` as a sensor's encoder."""

import torch
from torch import Tensor, nn

from avrl.errors import UsageError
from avrl.imports import import_named
from avrl.networks.blueprint import Sensor
from avrl.networks.layers import SensorEncoder
from avrl.networks.spectra import joined, waveforms


def import_encoder(path: str) -> type[nn.Module]:
    found = import_named(path, "custom_encoders")
    if not (isinstance(found, type) and issubclass(found, nn.Module)):
        raise UsageError(f"custom_encoders: {path} is not a subclass of torch.nn.Module. Write module:Class.")
    return found


class CustomEncoder(SensorEncoder):
    """Builds `Class(shape, units)`, and gives it floats of [batch, *shape].

    A camera is [channels, height, width] from 0 to 1, and audio is [ears, time] from -1 to 1.
    """

    def __init__(self, path: str, sensor: Sensor, units: int) -> None:
        super().__init__()
        self.sensor, self.size = sensor, units
        if torch.empty(0).is_meta:  # the network is only being measured, which a user's code need not allow
            return
        kind = import_encoder(path)
        example = torch.zeros(2, *sensor.shape)
        shape = tuple(self._inputs(example).shape[1:])
        try:
            self.module = kind(shape, units)
            with torch.no_grad():
                self.size = self(example).shape[1]
        except Exception as error:
            raise UsageError(
                f"custom_encoders: {path} failed on {sensor.name} ({error!r}). It is built as "
                f"{kind.__name__}({shape}, {units}), and must turn a batch of that shape into a batch of features."
            ) from error

    def forward(self, observations: Tensor) -> Tensor:
        self.module.train(torch.is_grad_enabled())  # so dropout and batch statistics act only in gradient steps
        return self.module(self._inputs(observations)).flatten(1)

    def _inputs(self, observations: Tensor) -> Tensor:
        if self.sensor.audio:
            return joined(waveforms(observations, self.sensor.audio))
        return observations / 255 if self.sensor.is_camera else observations
