"""Reads the audio in a Gymnasium game's Box as one of our observations."""

import math

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from avrl.audio.format import SILENCE, AudioFormat
from avrl.errors import UsageError

_INT16_PEAK = 2**15


class AudioBox:
    """A waveform of floats or int16, shaped [samples], [ears, samples] or [samples, ears]. One more axis before those
    two is history, oldest first. A Box of floats from exactly 0 to 1 is already one of our flat observations.

    `rate` says that the samples are consecutive, at so many Hz. `channels` says how many ears a flat Box holds, one
    after the other: unless it is given, a waveform has one and our observation has two.
    """

    def __init__(
        self,
        shape: tuple[int, ...],
        dtype: DTypeLike,
        low: ArrayLike,
        high: ArrayLike,
        rate: int | None = None,
        channels: int | None = None,
    ) -> None:
        is_float, shape = np.issubdtype(dtype, np.floating), tuple(map(int, shape))
        if not is_float and np.dtype(dtype) != np.int16:
            raise UsageError(f"Audio is float from -1 to 1, or int16; it cannot be {np.dtype(dtype)}. Convert it.")
        #: Whether the values are ours already, with silence at 0.5.
        self.is_ours = bool(is_float and np.all(np.equal(low, 0)) and np.all(np.equal(high, 1)))
        if self.is_ours and len(shape) != 1:
            raise UsageError(
                f"Audio from 0 to 1 is a flat vector with silence at 0.5, so its shape cannot be {shape}. "
                "Flatten it, or give a waveform from -1 to 1."
            )
        if len(shape) == 1:
            ears = channels or (2 if self.is_ours and shape[0] % 2 == 0 else 1)
        elif len(shape) not in (2, 3) or (ears := min(shape[-2:])) not in (1, 2):
            raise UsageError(
                "Audio has the shape [samples], [ears, samples] or [samples, ears], with 1 or 2 ears; "
                f"it cannot be {shape}. Give the waveform itself, or name this observation otherwise."
            )
        elif channels not in (None, ears):
            raise UsageError(f"Audio of shape {shape} has {ears} channels, not {channels}. Leave that setting out.")
        self.format = AudioFormat(math.prod(shape[-2:]), ears, math.prod(shape[:-2]), rate)
        self._ears_last = len(shape) > 1 and shape[-1] < shape[-2]
        # Floats may be int16 samples that were cast. Any wider bound only says that there is none.
        bound = float(np.max(high))
        self._peak = _INT16_PEAK if not is_float or bound in (_INT16_PEAK - 1, _INT16_PEAK) else 1

    def flat(self, batch: np.ndarray) -> np.ndarray:
        """Turns [batch, *shape] into a new float32 [batch, format.size]."""
        values = np.array(batch.swapaxes(-1, -2) if self._ears_last else batch, np.float32, order="C")
        if not self.is_ours:
            values *= 0.5 / self._peak
            values += SILENCE
        return values.clip(0, 1, out=values).reshape(len(batch), self.format.size)
