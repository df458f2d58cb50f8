"""Turns a Gymnasium game's observations into sensors, and an agent's actions into the game's.

A translation is plain data, so a model carries its own and needs neither the game nor its spaces.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from mlagents_envs.base_env import (
    ActionSpec,
    ActionTuple,
    BehaviorSpec,
    DimensionProperty,
    ObservationSpec,
    ObservationType,
)

from avrl.audio.format import AudioFormat
from avrl.audio.spaces import AudioBox
from avrl.errors import UsageError

Keys = list[str | int]  # the way to a part of a Dict or Tuple
_SMALLEST_IMAGE = 16  # a side of a Box with two axes
_UNBOUNDED = 1e30
_FREE_RANGE = 3.0  # an action with no bounds lies within this of 0, or of its one bound


@dataclass
class Input:
    """One part of an observation."""

    keys: Keys
    kind: str  # vector, entities, choices, image or audio
    shape: list[int]
    dtype: str
    low: float = 0
    high: float = 1
    sizes: list[int] = field(default_factory=list)  # of choices, with the number that each starts from
    starts: list[int] = field(default_factory=list)
    named: str = ""  # a name that gives its audio format, if the user or the game has stated one
    is_declared: bool = False  # under `audio_sensors`

    @cached_property
    def audio(self) -> AudioBox:
        stated = AudioFormat.from_name(self.named, math.prod(self.shape))
        rate, ears = (stated.rate, stated.channels) if stated else (None, None)
        return AudioBox(tuple(self.shape), self.dtype, self.low, self.high, rate, ears)

    @property
    def audio_format(self) -> AudioFormat:
        return AudioFormat.from_name(self.named, math.prod(self.shape)) or self.audio.format

    @property
    def channels_last(self) -> bool:
        return len(self.shape) > 2 and self.shape[-1] <= self.shape[-3]

    def sensor(self) -> ObservationSpec:
        name, shape = _name(self.keys, "observation"), self.read(np.zeros((1, *self.shape), self.dtype)).shape[1:]
        name += f"_{self.audio_format.name}" if self.kind == "audio" and not self.is_declared else ""
        first = DimensionProperty.VARIABLE_SIZE if self.kind == "entities" else DimensionProperty.NONE
        rest = DimensionProperty.TRANSLATIONAL_EQUIVARIANCE if self.kind == "image" else DimensionProperty.NONE
        return ObservationSpec(shape, (first, *[rest] * (len(shape) - 1)), ObservationType.DEFAULT, name)

    def read(self, batch: np.ndarray) -> np.ndarray:
        """A new array: float32, or uint8 for an image of bytes."""
        if self.kind == "audio":
            return self.audio.flat(batch)
        if self.kind == "choices":
            picks = np.clip(batch.reshape(len(batch), -1) - self.starts, 0, np.subtract(self.sizes, 1))
            hot = np.zeros((len(batch), sum(self.sizes)), np.float32)
            np.put_along_axis(hot, picks + np.cumsum([0, *self.sizes[:-1]]), 1, axis=1)
            return hot
        is_bytes = self.dtype == "uint8" and self.high == 255
        if self.kind != "image":
            values = np.divide(batch, 255, dtype=np.float32) if is_bytes else batch.astype(np.float32)
            return values if self.kind == "entities" else values.reshape(len(batch), -1)
        frames = np.moveaxis(batch, -1, -3) if self.channels_last else batch
        frames = np.array(frames, np.uint8 if is_bytes else np.float32, order="C")
        peak = max(self.high, -self.low)
        frames = frames if is_bytes or not 1 < peak < _UNBOUNDED else frames / np.float32(peak)
        return frames.reshape(len(batch), -1, *frames.shape[-2:])

    def __str__(self) -> str:
        sensor, meaning = self.sensor(), f"a vector of {math.prod(self.shape)}"
        if self.kind == "audio":
            audio = self.audio_format
            meaning = f"audio, {('mono', 'stereo')[audio.channels - 1]}, {audio.per_ear} samples an ear"
            meaning += f" at {audio.rate} Hz" * bool(audio.rate) + f", history {audio.history}" * (audio.history > 1)
        elif self.kind == "image":
            meaning = "an image of {} channels, {} high and {} wide".format(*sensor.shape)
        elif self.kind == "entities":
            meaning = "up to {} entities of {} values, padded with zeros".format(*self.shape)
        elif self.kind == "choices":
            meaning = f"choices of {self.sizes}, one-hot"
        return f"{_name(self.keys, 'observation')} ({self.dtype} {self.shape}): {meaning}"


@dataclass
class Output:
    """One part of an action: a choice from `low` to `high` for each value, or a continuous one between them."""

    keys: Keys
    is_discrete: bool
    shape: list[int]
    dtype: str
    low: list[float]
    high: list[float]

    @property
    def branches(self) -> list[int]:
        return [int(size) + 1 for size in np.subtract(self.high, self.low)] if self.is_discrete else []

    @cached_property
    def _range(self) -> tuple[np.ndarray, np.ndarray]:
        low, high = np.array(self.low), np.array(self.high)
        free_low, free_high = low < -_UNBOUNDED, high > _UNBOUNDED
        low = np.where(free_low, np.where(free_high, 0, high) - _FREE_RANGE, low)
        return low, np.where(free_high, np.where(free_low, 0, low) + _FREE_RANGE, high)

    def write(self, columns: np.ndarray) -> np.ndarray:
        low, high = self._range
        values = columns + low if self.is_discrete else np.clip(low + (columns + 1) * (high - low) / 2, low, high)
        return (
            (values if self.dtype.startswith("float") else np.rint(values)).astype(self.dtype).reshape(-1, *self.shape)
        )

    def __str__(self) -> str:
        meaning = (
            f"choices of {self.branches}" if self.is_discrete else f"{len(self.low)} continuous, within its bounds"
        )
        return f"{_name(['action', *self.keys], '')} ({self.dtype} {self.shape}): {meaning}"


@dataclass
class Translation:
    inputs: list[Input]
    outputs: list[Output]

    @staticmethod
    def of(
        observations: Space, actions: Space, declared: Mapping[str, str], stated: AudioFormat | None
    ) -> "Translation":
        """`declared` is `audio_sensors`, and `stated` is the format that the game gives for its audio."""
        inputs = [_input(keys, space, declared, stated) for keys, space in _leaves(observations, [])]
        return Translation(inputs, [_output(keys, space) for keys, space in _leaves(actions, [])])

    @staticmethod
    def from_json(values: Mapping[str, Any]) -> "Translation":
        return Translation([Input(**own) for own in values["inputs"]], [Output(**own) for own in values["outputs"]])

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def declared(self) -> dict[str, str]:
        return {_name(own.keys, "observation"): own.named for own in self.inputs if own.is_declared}

    @cached_property
    def spec(self) -> BehaviorSpec:
        continuous = sum(len(output.low) for output in self.outputs if not output.is_discrete)
        branches = tuple(size for output in self.outputs for size in output.branches)
        return BehaviorSpec([own.sensor() for own in self.inputs], ActionSpec(continuous, branches))

    def parts(self, observation: Any) -> list[np.ndarray]:
        """One for each input."""
        return [np.asarray(_part(observation, own.keys)) for own in self.inputs]

    def read(self, parts: Sequence[np.ndarray]) -> list[np.ndarray]:
        return [own.read(part) for own, part in zip(self.inputs, parts, strict=True)]

    def write(self, actions: ActionTuple, row: int | slice = slice(None)) -> Any:
        """A batch of the game's actions, or one row of it."""
        columns, leaves = {False: actions.continuous, True: actions.discrete}, []
        for output in self.outputs:
            given, count = columns[output.is_discrete], len(output.low)
            values = output.write(given[:, :count])[row]
            leaves.append((output.keys, values if output.is_discrete else np.asarray(values)))
            columns[output.is_discrete] = given[:, count:]
        return _tree(leaves)

    def masks(self, allowed: Sequence[Any]) -> list[np.ndarray] | None:
        """From each agent's `info["action_mask"]`, or None, to ML-Agents' masks, which are True where not allowed."""
        branches = self.spec.action_spec.discrete_branches
        if not branches or all(mask is None for mask in allowed):
            return None
        rows = [np.ones(sum(branches)) if mask is None else _flat(mask) for mask in allowed]
        for row in (row for row in rows if len(row) != sum(branches)):
            raise UsageError(
                f"action_mask has {len(row)} values, for discrete actions of {list(branches)}. "
                "Give 1 or 0 for each choice, one branch after another."
            )
        return np.split(np.array(rows) == 0, np.cumsum(branches[:-1]), axis=1)


def _leaves(space: Space, keys: Keys) -> Iterator[tuple[Keys, Space]]:
    if isinstance(space, spaces.Dict):
        for key, part in space.items():
            if not isinstance(key, str):
                raise UsageError(f"The keys of a Dict space must be text, and {key!r} is not.")
            yield from _leaves(part, [*keys, key])
    elif isinstance(space, spaces.Tuple):
        for index, part in enumerate(space):
            yield from _leaves(part, [*keys, index])
    elif isinstance(space, spaces.Box | spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary):
        yield keys, space
    else:
        raise UsageError(
            f"{_name(keys, 'The space')} is a {type(space).__name__}, which has no fixed size. Use Box, Discrete, "
            "MultiDiscrete, MultiBinary, Dict and Tuple; Gymnasium's FilterObservation can leave a key out."
        )


def _input(keys: Keys, space: Any, declared: Mapping[str, str], stated: AudioFormat | None) -> Input:
    name, shape, dtype = _name(keys, "observation"), list(map(int, space.shape)), np.dtype(space.dtype).name
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        sizes = np.ravel(space.n if isinstance(space, spaces.Discrete) else space.nvec)
        return Input(keys, "choices", shape, dtype, sizes=sizes.tolist(), starts=np.ravel(space.start).tolist())
    low, high = (float(space.low.min()), float(space.high.max())) if isinstance(space, spaces.Box) else (0, 1)
    last = next((key.lower() for key in reversed(keys) if isinstance(key, str)), "")
    if name in declared or last.startswith("audio"):
        is_ours = stated and stated.size == math.prod(shape)
        named = declared.get(name, stated.name if stated and is_ours else "")
        own = Input(keys, "audio", shape, dtype, low, high, named=named, is_declared=name in declared)
        try:
            own.sensor()
        except UsageError as error:
            raise UsageError(f"The observation {name} is taken to be audio. {error}") from None
        return own
    is_image = len(shape) > 2 or (len(shape) == 2 and min(shape) >= _SMALLEST_IMAGE)
    kind = "entities" if last.startswith("entities") and len(shape) == 2 else "image" if is_image else "vector"
    return Input(keys, kind, shape, dtype, low, high)


def _output(keys: Keys, space: Any) -> Output:
    if isinstance(space, spaces.Box):
        low, high = space.low, space.high
    elif isinstance(space, spaces.MultiBinary):
        low, high = np.zeros(space.shape), np.ones(space.shape)
    else:
        low, high = space.start, space.start + (space.n if isinstance(space, spaces.Discrete) else space.nvec) - 1
    bounds = (np.ravel(bound).astype(float).tolist() for bound in (low, high))
    return Output(
        keys, not isinstance(space, spaces.Box), list(map(int, space.shape)), np.dtype(space.dtype).name, *bounds
    )


def _name(keys: Keys, alone: str) -> str:
    return "/".join(map(str, keys)) or alone


def _part(observation: Any, keys: Keys) -> Any:
    return _part(observation[keys[0]], keys[1:]) if keys else observation


def _tree(leaves: list[tuple[Keys, Any]]) -> Any:
    if not leaves[0][0]:
        return leaves[0][1]
    heads = dict.fromkeys(keys[0] for keys, _ in leaves)
    parts = {head: _tree([(keys[1:], value) for keys, value in leaves if keys[0] == head]) for head in heads}
    return parts if isinstance(leaves[0][0][0], str) else tuple(parts.values())


def _flat(mask: Any) -> np.ndarray:
    parts = mask.values() if isinstance(mask, Mapping) else mask if isinstance(mask, list | tuple) else None
    return np.ravel(mask) if parts is None else np.concatenate([_flat(part) for part in parts])
