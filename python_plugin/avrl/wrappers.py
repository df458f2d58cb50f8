"""Gives any learner the hearing of avrl's own: a Gymnasium wrapper around the `levels` encoder's features."""

from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs

from avrl.audio.format import AudioFormat
from avrl.audio.spaces import AudioBox
from avrl.errors import UsageError
from avrl.networks.hearing import LevelEncoder

_BOUND = 12.0  # no feature passes the log of the range from silence to full scale


class HearingFeatures(gymnasium.ObservationWrapper, RecordConstructorArgs):
    """Puts a few numbers in place of a waveform: how loud it is, on which side, and how both have changed.

    In a Dict, each key that begins with `audio` then begins with `hearing`. A lone Box is taken to be audio.
    `channels` says how many ears a flat Box holds, the left one first.
    """

    def __init__(self, env: gymnasium.Env, channels: int | None = None) -> None:
        RecordConstructorArgs.__init__(self, channels=channels)
        if isinstance(env, gymnasium.vector.VectorEnv):
            raise UsageError("HearingFeatures wraps one game. For several, give it to make_vec() among its wrappers.")
        gymnasium.ObservationWrapper.__init__(self, env)
        space, stated = env.observation_space, env.metadata.get("audio_format")
        self._ears: dict[str, _Ears] | _Ears
        if isinstance(space, spaces.Dict):
            self._ears = {key: _Ears(space[key], channels, stated) for key in space if str(key).startswith("audio")}
            if not self._ears:
                raise UsageError(f"This game has no audio: none of its keys ({', '.join(space)}) begins with audio.")
            kept = {key: part for key, part in space.items() if key not in self._ears}
            self.observation_space = spaces.Dict(kept | {_renamed(key): ears.space for key, ears in self._ears.items()})
        else:
            self._ears = _Ears(space, channels, stated)
            self.observation_space = self._ears.space

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        for ears in self._ears.values() if isinstance(self._ears, dict) else [self._ears]:
            ears.forget()
        return super().reset(seed=seed, options=options)

    def observation(self, observation: Any) -> Any:
        if not isinstance(self._ears, dict):
            return self._ears.hear(observation)
        kept = {key: value for key, value in observation.items() if key not in self._ears}
        return kept | {_renamed(key): ears.hear(observation[key]) for key, ears in self._ears.items()}


class _Ears:
    """One audio observation's features, and what they remember of the episode."""

    def __init__(self, space: gymnasium.Space, channels: int | None, stated: AudioFormat | None) -> None:
        if not isinstance(space, spaces.Box):
            raise UsageError(f"Audio is a Box, alone or in a Dict; it cannot be {space}.")
        self._box = box = AudioBox(space.shape, space.dtype, space.low, space.high, channels=channels)
        audio = stated if stated and box.is_ours and stated.size == box.format.size else box.format
        with torch.random.fork_rng(devices=[]):  # the encoder draws weights, which are never used here
            self._encoder = LevelEncoder(audio, units=1)
        self.forget()
        self.space = spaces.Box(-_BOUND, _BOUND, self.hear(np.zeros(space.shape)).shape, np.float32)
        self.forget()

    def forget(self) -> None:
        self._memory = torch.zeros(1, self._encoder.memory_size)

    def hear(self, sound: np.ndarray) -> np.ndarray:
        observation = torch.from_numpy(self._box.flat(np.asarray(sound)[None]))
        features, self._memory = self._encoder.prepare(observation, self._memory)
        return features[0].numpy()


def _renamed(key: str) -> str:
    return "hearing" + key.removeprefix("audio")
