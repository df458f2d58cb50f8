"""Our environments as Gymnasium's, for learners other than ML-Agents."""

import os
import secrets
from typing import Any

import gymnasium
import numpy as np
from gymnasium import Space, spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from mlagents_envs.base_env import ActionSpec, ActionTuple, ObservationSpec

import avrl
from avrl.envs.lockstep import BEHAVIOR
from avrl.envs.seeker import VARIABLES_SENSOR, SeekerEnv
from avrl.errors import UsageError

Observations = dict[str, np.ndarray]

_RENDER_MODES = ["rgb_array"]
_LARGEST_VARIABLE = 2.0**31


class VectorView(VectorEnv):
    """One Gymnasium environment for each agent.

    Observations are `audio`, float32, `camera`, uint8 [3, H, W], and in Doom perhaps `game_variables`. Under
    `SAME_STEP` autoreset, a finished episode's last observation and info are in `final_obs` and `final_info`.
    """

    def __init__(
        self, env: SeekerEnv, render_mode: str | None = None, autoreset_mode: AutoresetMode = AutoresetMode.SAME_STEP
    ) -> None:
        if not isinstance(env, SeekerEnv):
            raise UsageError("Gymnasium has no teams, so it cannot play a duel. Use avrl.make.")
        env.byte_frames, env.restarts_late = True, autoreset_mode is AutoresetMode.NEXT_STEP
        if render_mode:
            env.watch()
        self._env, self.render_mode, self.num_envs = env, render_mode, env.num_agents
        self.metadata = {
            "autoreset_mode": autoreset_mode,
            "render_modes": _RENDER_MODES,
            "render_fps": env.decisions_per_second,
            "audio_format": env.options.audio_format,  # which the shape of a flat Box does not tell
        }
        sensors = dict(map(_named_space, env.spec.observation_specs))
        self._names = list(sensors)
        self.single_observation_space = spaces.Dict(sensors)
        self.single_action_space = _action_space(env.spec.action_spec)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observations, dict]:
        if options:
            raise UsageError(f"reset() takes no options, so not {', '.join(options)}. Give options to make the game.")
        if not isinstance(seed, int | None):
            raise UsageError(f"reset() takes one whole number as the seed of all agents, not {seed}.")
        super().reset(seed=seed)
        if seed is not None:
            self._env.reseed(seed)
        self._env.reset()
        return self._named(self._env.get_steps(BEHAVIOR)[0].obs), self._readings()

    def step(self, actions: Any) -> tuple[Observations, np.ndarray, np.ndarray, np.ndarray, dict]:
        self._env.get_steps(BEHAVIOR)  # raises before the first reset
        self._env.set_actions(BEHAVIOR, self._action_tuple(actions))
        self._env.step()
        decisions, last = self._env.get_steps(BEHAVIOR)
        rewards = decisions.reward.copy()
        terminated, truncated = np.zeros((2, self.num_envs), bool)
        rewards[last.agent_id] = last.reward
        terminated[last.agent_id], truncated[last.agent_id] = ~last.interrupted, last.interrupted
        info = self._readings()
        for index, agent in enumerate(last.agent_id.tolist()):
            final: dict[str, Any] = dict(self._env.figures.get(agent, {}))
            if "success" in final:
                final["is_success"] = bool(final["success"])
            if not self._env.restarts_late:
                final = {"final_obs": self._named([each[index] for each in last.obs]), "final_info": final}
            info = self._add_info(info, final, agent)
        return self._named(decisions.obs), rewards, terminated, truncated, info

    def render(self) -> Any:
        """A picture of each agent's game, as uint8 [height, width, 3]."""
        return tuple(map(self._env.picture, range(self.num_envs))) if self.render_mode else None

    def close_extras(self, **kwargs: Any) -> None:
        self._env.close()

    def _readings(self) -> dict[str, Any]:
        info: dict[str, Any] = {}
        for name, values in self._env.readings().items():
            info[name], info[f"_{name}"] = values, np.ones(self.num_envs, bool)
        return info

    def _named(self, observations: list[np.ndarray]) -> Observations:
        return dict(zip(self._names, observations, strict=True))

    def _action_tuple(self, actions: Any) -> ActionTuple:
        spec = self._env.spec.action_spec
        if spec.continuous_size and spec.discrete_size:
            return ActionTuple(np.asarray(actions["continuous"]), _as_rows(actions["discrete"]))
        return ActionTuple(np.asarray(actions)) if spec.continuous_size else ActionTuple(discrete=_as_rows(actions))


def make_batch(
    num_envs: int,
    scenario: str | os.PathLike[str],
    render_mode: str | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    **options: Any,
) -> VectorView:
    """What `gymnasium.make_vec` calls. As is Gymnasium's rule, episodes are random until `reset` is given a seed."""
    if render_mode not in (None, *_RENDER_MODES):
        raise UsageError(f"There is no render mode {render_mode}. Give rgb_array.")
    if autoreset_mode not in (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP, "NextStep", "SameStep"):
        raise UsageError(f"autoreset_mode is NextStep or SameStep. For {autoreset_mode}, use the sync vectorization.")
    if scenario not in ("rooms", "doom") and not os.fspath(scenario).lower().endswith(".cfg"):
        raise UsageError(f"There is no scenario {scenario}. Give a ViZDoom .cfg, such as basic_audio.cfg.")
    options.setdefault("seed", secrets.randbits(63))
    return VectorView(avrl.make(scenario, num_envs, **options), render_mode, AutoresetMode(autoreset_mode))


class SingleView(gymnasium.Env):
    """What `gymnasium.make` makes: a batch of one agent, without that axis."""

    metadata = {"render_modes": _RENDER_MODES}  # noqa: RUF012 (Gymnasium reads it from the class)

    def __init__(self, scenario: str | os.PathLike[str], render_mode: str | None = None, **options: Any) -> None:
        self._batch = batch = make_batch(1, scenario, render_mode, AutoresetMode.NEXT_STEP, **options)
        self.observation_space, self.action_space = batch.single_observation_space, batch.single_action_space
        self.metadata = {key: value for key, value in batch.metadata.items() if key != "autoreset_mode"}
        self.render_mode = render_mode

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observations, dict]:
        super().reset(seed=seed)
        observations, info = self._batch.reset(seed=seed, options=options)
        return _first(observations), _plain(info)

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, dict]:
        batched = {key: [part] for key, part in action.items()} if isinstance(action, dict) else [action]
        observations, rewards, terminated, truncated, info = self._batch.step(batched)
        return _first(observations), float(rewards[0]), bool(terminated[0]), bool(truncated[0]), _plain(info)

    def render(self) -> Any:
        return self._batch.render()[0] if self.render_mode else None

    def close(self) -> None:
        self._batch.close()


def _first(observations: Observations) -> Observations:
    return {name: batch[0] for name, batch in observations.items()}


def _plain(info: dict[str, np.ndarray]) -> dict[str, Any]:
    return {name: batch.item() for name, batch in info.items() if not name.startswith("_")}


def _as_rows(actions: Any) -> np.ndarray:
    actions = np.asarray(actions)
    return actions[:, None] if actions.ndim == 1 else actions


def _named_space(sensor: ObservationSpec) -> tuple[str, Space]:
    if len(sensor.shape) == 3:
        return "camera", spaces.Box(0, 255, sensor.shape, np.uint8)
    if sensor.name == VARIABLES_SENSOR:
        return "game_variables", spaces.Box(-_LARGEST_VARIABLE, _LARGEST_VARIABLE, sensor.shape, np.float32)
    return "audio", spaces.Box(0, 1, sensor.shape, np.float32)


def _action_space(actions: ActionSpec) -> Space:
    parts: dict[str, Space] = {}
    if actions.continuous_size:
        parts["continuous"] = spaces.Box(-1, 1, (actions.continuous_size,), np.float32)
    if branches := actions.discrete_branches:
        parts["discrete"] = spaces.Discrete(branches[0]) if len(branches) == 1 else spaces.MultiDiscrete(list(branches))
    return spaces.Dict(parts) if len(parts) > 1 else parts.popitem()[1]
