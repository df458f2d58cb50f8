"""Our environments as Gymnasium vector environments, for learners other than ML-Agents."""

from typing import Any

import numpy as np
from gymnasium import Space, spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from mlagents_envs.base_env import ActionSpec, ActionTuple, ObservationSpec

from avrl.envs.lockstep import BEHAVIOR, LockstepEnv
from avrl.errors import UsageError

Observations = dict[str, np.ndarray]


class VectorView(VectorEnv):
    """One Gymnasium environment for each agent. Observations are `audio`, float32, and `camera`, uint8 [3, H, W].

    An episode that finishes restarts within the same step. Its last observation is then in `info["final_obs"]`, and
    a search's `success`, `spl` and `sna` are in `info["final_info"]`.
    """

    def __init__(self, env: LockstepEnv) -> None:
        env.byte_frames = True
        self._env = env
        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}
        self.num_envs = env.num_agents
        sensors = dict(map(_named_space, env.spec.observation_specs))
        self._names = list(sensors)
        self.single_observation_space = spaces.Dict(sensors)
        self.single_action_space = _action_space(env.spec.action_spec)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observations, dict]:
        if options:
            raise UsageError(f"reset() takes no options, so not {', '.join(options)}. Give options to make_vector().")
        super().reset(seed=seed)
        if seed is not None:
            self._env.reseed(seed)
        self._env.reset()
        return self._named(self._env.get_steps(BEHAVIOR)[0].obs), {}

    def step(self, actions: Any) -> tuple[Observations, np.ndarray, np.ndarray, np.ndarray, dict]:
        self._env.get_steps(BEHAVIOR)  # raises before the first reset
        self._env.set_actions(BEHAVIOR, self._action_tuple(actions))
        self._env.step()
        decisions, last = self._env.get_steps(BEHAVIOR)
        rewards = decisions.reward.copy()
        terminated, truncated = np.zeros((2, self.num_envs), bool)
        rewards[last.agent_id] = last.reward
        terminated[last.agent_id], truncated[last.agent_id] = ~last.interrupted, last.interrupted
        info: dict[str, Any] = {}
        for index, agent in enumerate(last.agent_id.tolist()):
            final = {
                "final_obs": self._named([observation[index] for observation in last.obs]),
                "final_info": self._env.figures.get(agent, {}),
            }
            info = self._add_info(info, final, agent)
        return self._named(decisions.obs), rewards, terminated, truncated, info

    def close_extras(self, **kwargs: Any) -> None:
        self._env.close()

    def _named(self, observations: list[np.ndarray]) -> Observations:
        return dict(zip(self._names, observations, strict=True))

    def _action_tuple(self, actions: Any) -> ActionTuple:
        spec = self._env.spec.action_spec
        if spec.continuous_size and spec.discrete_size:
            return ActionTuple(np.asarray(actions["continuous"]), _as_rows(actions["discrete"]))
        return ActionTuple(np.asarray(actions)) if spec.continuous_size else ActionTuple(discrete=_as_rows(actions))


def _as_rows(actions: Any) -> np.ndarray:
    actions = np.asarray(actions)
    return actions[:, None] if actions.ndim == 1 else actions


def _named_space(sensor: ObservationSpec) -> tuple[str, Space]:
    if len(sensor.shape) == 3:
        return "camera", spaces.Box(0, 255, sensor.shape, np.uint8)
    return "audio", spaces.Box(0, 1, sensor.shape, np.float32)


def _action_space(actions: ActionSpec) -> Space:
    parts: dict[str, Space] = {}
    if actions.continuous_size:
        parts["continuous"] = spaces.Box(-1, 1, (actions.continuous_size,), np.float32)
    if branches := actions.discrete_branches:
        parts["discrete"] = spaces.Discrete(branches[0]) if len(branches) == 1 else spaces.MultiDiscrete(list(branches))
    return spaces.Dict(parts) if len(parts) > 1 else parts.popitem()[1]
