"""Shows decisions to one of ML-Agents' own networks, as a single vector."""

import torch
from mlagents.trainers.buffer import AgentBuffer, BufferKey
from mlagents.trainers.trajectory import ObsUtil
from mlagents_envs.base_env import ActionSpec, BehaviorSpec
from torch import Tensor, nn

from avrl.algorithms.experience import percept_of
from avrl.envs.seeker import vector_sensor
from avrl.networks.blueprint import Blueprint
from avrl.networks.fusion import FusionEncoder

_CHUNK = 128  # rows


class FixedView(nn.Module):
    """The vector comes from encoders like the policy's that never learn, so what was new stays the same thing."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        self.encoder = FusionEncoder(blueprint).requires_grad_(False)
        actions = ActionSpec(blueprint.actions.continuous, blueprint.actions.branches)
        self.spec = BehaviorSpec([vector_sensor("features", self.encoder.size)], actions)

    @torch.no_grad()
    def features(self, columns: dict[str, Tensor]) -> Tensor:
        chunks = zip(*(rows.split(_CHUNK) for rows in percept_of(columns).inputs), strict=True)
        return torch.cat([self.encoder(chunk) for chunk in chunks])

    def buffer(self, features: Tensor, actions: Tensor, done: Tensor) -> AgentBuffer:
        buffer, split = AgentBuffer(), self.spec.action_spec.continuous_size
        fields = {ObsUtil.get_name_at(0): features, BufferKey.DONE: done}
        fields |= {
            BufferKey.CONTINUOUS_ACTION: actions[:, :split],
            BufferKey.DISCRETE_ACTION: actions[:, split:].long(),
        }
        for key, values in fields.items():
            buffer[key].set(list(values.cpu().numpy()))
        return buffer
