"""Carries side-channel messages between a trainer and an environment without reading them."""

from collections.abc import Iterable
from uuid import UUID

from mlagents_envs.side_channel import DefaultTrainingAnalyticsSideChannel, IncomingMessage, SideChannel
from mlagents_envs.side_channel.engine_configuration_channel import EngineConfigurationChannel
from mlagents_envs.side_channel.float_properties_channel import FloatPropertiesChannel
from mlagents_envs.side_channel.side_channel_manager import SideChannelManager

from avrl.envs.channels import PARAMETERS_ID, STATS_ID

_STOCK_IDS = (
    PARAMETERS_ID,
    STATS_ID,
    EngineConfigurationChannel().channel_id,
    FloatPropertiesChannel().channel_id,
    DefaultTrainingAnalyticsSideChannel.CHANNEL_ID,
)


class Relay:
    """Stands in for the trainer's side channels: the stock ones and those of `custom_ids`."""

    def __init__(self, custom_ids: Iterable[UUID]) -> None:
        pairs = [_End.pair(channel_id) for channel_id in dict.fromkeys([*_STOCK_IDS, *custom_ids])]
        #: What the environment is made with.
        self.side_channels: list[SideChannel] = [near for near, _ in pairs]
        self._trainer = SideChannelManager([far for _, far in pairs])

    def from_trainer(self, data: bytes) -> None:
        self._trainer.process_side_channel_message(data)

    def for_trainer(self) -> bytes:
        return bytes(self._trainer.generate_side_channel_messages())


class _End(SideChannel):
    """What one end of a pair receives, the other has to send."""

    other: "_End"

    @staticmethod
    def pair(channel_id: UUID) -> tuple["_End", "_End"]:
        first, second = _End(channel_id), _End(channel_id)
        first.other, second.other = second, first
        return first, second

    def on_message_received(self, msg: IncomingMessage) -> None:
        self.other.message_queue.append(msg.get_raw_bytes())
