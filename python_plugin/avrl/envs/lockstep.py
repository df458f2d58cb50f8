"""ML-Agents' `BaseEnv` for a batch of independent agents that all decide on every step."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Generic, NamedTuple

import numpy as np
from mlagents_envs.base_env import (
    ActionSpec,
    ActionTuple,
    BaseEnv,
    BehaviorSpec,
    DecisionSteps,
    DimensionProperty,
    ObservationSpec,
    ObservationType,
    TerminalSteps,
)
from mlagents_envs.side_channel import SideChannel

from avrl.audio.sensor import AudioSensors
from avrl.envs.channels import GameChannels
from avrl.envs.options import OptionsType
from avrl.envs.scoring import STATS, Outcome, Scene
from avrl.errors import UsageError

BEHAVIOR = "Seeker"
MAX_AGENTS = 4096


class Advance(NamedTuple):
    """What one decision did to every agent."""

    observations: list[np.ndarray]  # for an agent that is done, the last of its episode
    rewards: np.ndarray  # float32
    ended: np.ndarray  # bool: the game decided the episode
    interrupted: np.ndarray  # bool: cut short, as by a timeout; never together with `ended`


def seeker_spec(options: OptionsType, height: int, width: int, actions: ActionSpec) -> BehaviorSpec:
    """Audio, then camera: Unity sorts sensors by name, and a model's inputs follow that order."""
    audio, flat, spatial = options.audio_format, DimensionProperty.NONE, DimensionProperty.TRANSLATIONAL_EQUIVARIANCE
    return BehaviorSpec(
        [
            ObservationSpec((audio.size,), (flat,), ObservationType.DEFAULT, audio.name),
            ObservationSpec((3, height, width), (flat, spatial, spatial), ObservationType.DEFAULT, "CameraSensor"),
        ],
        actions,
    )


class LockstepEnv(BaseEnv, Generic[OptionsType]):
    """Agent ids are 0 to num_agents - 1. An agent that is done is in both the terminal and the decision steps.

    Each episode draws from a generator of its own, made from the seed, the agent and the episode's number, so it
    starts the same way whatever was played before. Arrays that were handed out are never written to again.
    """

    def __init__(
        self, spec: BehaviorSpec, options: OptionsType, num_agents: int, seed: int, side_channels: Sequence[SideChannel]
    ) -> None:
        if not 1 <= num_agents <= MAX_AGENTS:
            raise UsageError(f"An environment holds 1 to {MAX_AGENTS} agents, not {num_agents}.")
        self.spec, self.options, self.num_agents = spec, options, num_agents
        #: Set this to get cameras as uint8, in place of ML-Agents' floats in [0, 1].
        self.byte_frames = False
        #: By agent, how the searches that the last step finished went.
        self.outcomes: dict[int, Outcome] = {}
        #: Set this to a dict, to have each agent's last decision of sound kept in it, as [2, frames].
        self.sounds: dict[int, np.ndarray] | None = None
        self._ears = AudioSensors(options.audio_format, num_agents)
        self._channels = GameChannels(side_channels, options.parameter_names())
        self._agents = np.arange(num_agents, dtype=np.int32)
        self._actions = spec.action_spec.empty_action(num_agents)
        self._steps: tuple[DecisionSteps, TerminalSteps] | None = None
        self.reseed(seed)

    @abstractmethod
    def _begin(
        self, agents: np.ndarray, rngs: list[np.random.Generator], options: list[OptionsType]
    ) -> list[np.ndarray]:
        """Starts an episode for each of these agents and returns their first observations, cameras as uint8."""

    @abstractmethod
    def _advance(self, actions: ActionTuple) -> Advance:
        """Plays one decision of every agent, and returns new arrays, cameras as uint8."""

    @abstractmethod
    def _outcome(self, agent: int, ended: bool) -> Outcome | None:
        """How the episode that this agent has just finished went; None if the game is not a search."""

    def scene(self, agent: int) -> Scene | None:
        """Where things are now; None if the game is not a search."""
        return None

    def close(self) -> None:
        """Frees what the environment holds."""

    @property
    def behavior_specs(self) -> Mapping[str, BehaviorSpec]:
        return {BEHAVIOR: self.spec}

    def reseed(self, seed: int) -> None:
        """Makes the next `reset` start the episodes of a new environment with this seed."""
        self._seed = seed % 2**64
        self._episodes_begun = np.zeros(self.num_agents, np.int64)

    def reset(self) -> None:
        self._channels.receive()
        self.outcomes = {}
        self._publish(self._begin_episodes(self._agents), np.zeros(self.num_agents, np.float32), None)

    def step(self) -> None:
        if self._steps is None:
            return self.reset()
        self._channels.receive()
        observations, rewards, ended, interrupted = self._advance(self._actions)
        done = self._agents[ended | interrupted]
        self.outcomes = {agent: outcome for agent in done.tolist() if (outcome := self._outcome(agent, ended[agent]))}
        for outcome in self.outcomes.values():
            for name, value in outcome.figures().items():
                self._channels.report(STATS[name], value)
        terminal = None
        if len(done):
            last = self._as_published([observation[done] for observation in observations])
            terminal = TerminalSteps(last, rewards[done], interrupted[done], done, *_no_groups(len(done)))
            for observation, first in zip(observations, self._begin_episodes(done), strict=True):
                observation[done] = first
            rewards[done] = 0
        self._publish(observations, rewards, terminal)

    def get_steps(self, behavior_name: str) -> tuple[DecisionSteps, TerminalSteps]:
        _check_behavior(behavior_name)
        if self._steps is None:
            raise UsageError("Call reset() before get_steps().")
        return self._steps

    def set_actions(self, behavior_name: str, action: ActionTuple) -> None:
        _check_behavior(behavior_name)
        self._store_actions(slice(None), action, self.num_agents)

    def set_action_for_agent(self, behavior_name: str, agent_id: int, action: ActionTuple) -> None:
        _check_behavior(behavior_name)
        if not 0 <= agent_id < self.num_agents:
            raise UsageError(f"There is no agent {agent_id}; the ids are 0 to {self.num_agents - 1}.")
        self._store_actions(slice(agent_id, agent_id + 1), action, 1)

    def _store_actions(self, agents: slice, action: ActionTuple, count: int) -> None:
        actions = self.spec.action_spec
        actions._validate_action(action, count, BEHAVIOR)
        if ((action.discrete < 0) | (action.discrete >= actions.discrete_branches)).any():
            raise UsageError(f"A discrete action is out of range: the branch sizes are {actions.discrete_branches}.")
        self._actions.continuous[agents] = action.continuous
        self._actions.discrete[agents] = action.discrete

    def _begin_episodes(self, agents: np.ndarray) -> list[np.ndarray]:
        rngs = [np.random.default_rng([self._seed, agent, self._episodes_begun[agent]]) for agent in agents]
        self._episodes_begun[agents] += 1
        self._ears.clear(agents)
        return self._begin(agents, rngs, [self.options.with_parameters(self._channels.draw_parameters()) for _ in rngs])

    def _hear(self, agents: np.ndarray, sound: np.ndarray) -> np.ndarray:
        if self.sounds is not None:
            self.sounds.update(zip(agents.tolist(), sound, strict=True))
        return self._ears.hear(agents, sound)

    def _publish(self, observations: list[np.ndarray], rewards: np.ndarray, terminal: TerminalSteps | None) -> None:
        decisions = DecisionSteps(
            self._as_published(observations), rewards, self._agents, None, *_no_groups(self.num_agents)
        )
        self._steps = decisions, terminal or TerminalSteps.empty(self.spec)
        self._actions = self.spec.action_spec.empty_action(self.num_agents)

    def _as_published(self, observations: list[np.ndarray]) -> list[np.ndarray]:
        if self.byte_frames:
            return observations
        return [np.divide(o, 255, dtype=np.float32) if o.dtype == np.uint8 else o for o in observations]


def _no_groups(count: int) -> tuple[np.ndarray, np.ndarray]:
    return np.zeros(count, np.int32), np.zeros(count, np.float32)


def _check_behavior(name: str) -> None:
    if name != BEHAVIOR:
        raise UsageError(f"There is no behaviour {name}; the only one is {BEHAVIOR}.")
