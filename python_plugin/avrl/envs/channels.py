"""The game's end of ML-Agents' side channels: environment parameters come in, statistics go out."""

from collections.abc import Callable, Sequence

import numpy as np
from mlagents_envs.side_channel import IncomingMessage, OutgoingMessage, SideChannel
from mlagents_envs.side_channel.environment_parameters_channel import EnvironmentParametersChannel
from mlagents_envs.side_channel.stats_side_channel import StatsAggregationMethod, StatsSideChannel

from avrl.errors import UsageError

PARAMETERS_ID = EnvironmentParametersChannel().channel_id
STATS_ID = StatsSideChannel().channel_id
Sampler = Callable[[Sequence[int]], float]


class GameChannels:
    """Talks to the side channels that a caller holds, as a Unity build would. Other channels' messages are dropped."""

    def __init__(self, side_channels: Sequence[SideChannel], parameter_names: Sequence[str]) -> None:
        self._channels = {channel.channel_id: channel for channel in side_channels}
        self._parameter_names = parameter_names
        self._samplers: dict[str, Sampler] = {}

    def receive(self) -> None:
        for channel_id, channel in self._channels.items():
            messages, channel.message_queue = channel.message_queue, []
            if channel_id == PARAMETERS_ID:
                for message in messages:
                    self._set_parameter(IncomingMessage(message))

    def draw_parameters(self, episode: Sequence[int]) -> dict[str, float]:
        """The same numbers in `episode` give the same values, whichever episodes were drawn before."""
        return {name: float(sample(episode)) for name, sample in self._samplers.items()}

    def report(self, name: str, value: float) -> None:
        if STATS_ID in self._channels:
            message = OutgoingMessage()
            message.write_string(name)
            message.write_float32(value)
            message.write_int32(StatsAggregationMethod.AVERAGE.value)
            self._channels[STATS_ID].on_message_received(IncomingMessage(message.buffer))

    def _set_parameter(self, message: IncomingMessage) -> None:
        name = message.read_string()
        if name not in self._parameter_names:
            raise UsageError(
                f"This environment has no parameter {name}. Remove it from environment_parameters, "
                f"or use one of: {', '.join(self._parameter_names) or '(it has none)'}."
            )
        self._samplers[name] = _read_sampler(message)


def _read_sampler(message: IncomingMessage) -> Sampler:
    if message.read_int32() == EnvironmentParametersChannel.EnvironmentDataTypes.FLOAT:
        value = message.read_float32()
        return lambda _: value
    seed, kind, kinds = message.read_int32() % 2**32, message.read_int32(), EnvironmentParametersChannel.SamplerTypes
    is_many = kind == kinds.MULTIRANGEUNIFORM
    pairs = np.reshape(message.read_float32_list() if is_many else [message.read_float32() for _ in range(2)], (-1, 2))
    widths = np.ptp(pairs, axis=1) + 1e-12

    def sample(episode: Sequence[int]) -> float:
        rng = np.random.default_rng([1, seed, *episode])
        return (rng.normal if kind == kinds.GAUSSIAN else rng.uniform)(*rng.choice(pairs, p=widths / widths.sum()))

    return sample
