"""Runs one of our environments inside the trainer's process, with no gRPC or PNG between them."""

from collections.abc import Callable

from mlagents.trainers.agent_processor import AgentManager
from mlagents.trainers.env_manager import EnvironmentStep
from mlagents.trainers.simple_env_manager import SimpleEnvManager
from mlagents_envs.side_channel import SideChannel
from mlagents_envs.side_channel.environment_parameters_channel import EnvironmentParametersChannel
from mlagents_envs.side_channel.stats_side_channel import StatsSideChannel

from avrl.envs.lockstep import LockstepEnv
from avrl.trainers.policy import AVPolicy
from avrl.trainers.recorder import LockstepRecorder


class InProcessEnvManager(SimpleEnvManager):
    env: LockstepEnv

    def __init__(self, make_env: Callable[[list[SideChannel]], LockstepEnv], byte_frames: bool) -> None:
        """Only our own trainers take `byte_frames`."""
        parameters, self._stats = EnvironmentParametersChannel(), StatsSideChannel()
        super().__init__(make_env([parameters, self._stats]), parameters)
        self.env.byte_frames = byte_frames

    def set_agent_manager(self, brain_name: str, manager: AgentManager) -> None:
        ours = isinstance(manager.policy, AVPolicy)
        super().set_agent_manager(brain_name, LockstepRecorder(manager) if ours else manager)

    def _step(self) -> list[EnvironmentStep]:
        return [step._replace(environment_stats=self._stats.get_and_reset_stats()) for step in super()._step()]
