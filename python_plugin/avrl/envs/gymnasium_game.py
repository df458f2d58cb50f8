"""Anyone's Gymnasium game as an environment in lockstep, with a copy of the game for each agent."""

import math
import multiprocessing
import numbers
import signal
import sys
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, nullcontext, suppress
from functools import partial
from statistics import median
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv
from mlagents_envs.base_env import ActionTuple
from mlagents_envs.side_channel import SideChannel

from avrl.envs.doom import openal
from avrl.envs.doom.cores import usable_cores
from avrl.envs.lockstep import AGENT, Advance, LockstepEnv
from avrl.envs.translation import Translation
from avrl.errors import UsageError

#: Makes one copy. It is told whether that will be watched.
Maker = Callable[[bool], gymnasium.Env]
_SLOW = 5e-4  # seconds a step, from which a process for each copy costs less than it gains
_MOST_WORKERS = 64
_TIMED_STEPS = 9


class GymnasiumEnv(LockstepEnv):
    behavior = AGENT

    def __init__(
        self, make: Maker, declared: Mapping[str, str], num_agents: int, seed: int, side_channels: Sequence[SideChannel]
    ) -> None:
        self._make = make
        with closing(_Brief(make(False))) as sample:
            stated = sample.metadata.get("audio_format")
            self.translation = Translation.of(sample.observation_space, sample.action_space, declared, stated)
            super().__init__(self.translation.spec, num_agents, seed, side_channels)
            self.has_timeout = bool(sample.env.spec and sample.env.spec.max_episode_steps)
            self._set_pace(sample.metadata.get("render_fps") or 30)
            can_share = 1 < num_agents <= _MOST_WORKERS and len(usable_cores()) > 1
            #: Whether each copy has a process.
            self.has_workers = can_share and self._seconds_a_step(sample) > _SLOW
        self._games = self._open(watched=False)
        self._allowed: list[Any] = [None] * num_agents
        self._endings: Any = None
        self._judges = False  # whether any episode has said if it was a success

    def __str__(self) -> str:
        """How the game was understood."""
        where = "each in a process of its own, as its steps are slow" if self.has_workers else "in this process"
        parts = [*self.translation.inputs, *self.translation.outputs]
        return "\n  ".join([f"Playing {self.num_agents} copies of the game, {where}.", *map(str, parts)])

    def watch(self) -> None:
        super().watch()
        self.close()
        self._games = self._open(watched=True)

    def picture(self, agent: int) -> np.ndarray:
        frame = self._games.render()[agent] if self._games.render_mode == "rgb_array" else None
        if frame is not None:
            return np.asarray(frame, np.uint8)[..., :3]
        cameras = [seen for seen in self.get_steps(AGENT)[0].obs if seen.ndim == 4 and seen.shape[1] in (1, 3)]
        if not cameras:
            raise UsageError("This game has no picture. Give it a render() that returns one for render_mode rgb_array.")
        frame = cameras[0][agent].transpose(1, 2, 0).repeat(3 // cameras[0].shape[1], axis=2)
        return frame if frame.dtype == np.uint8 else np.rint(frame.clip(0, 1) * 255).astype(np.uint8)

    def close(self) -> None:
        if not self.has_workers:
            return self._games.close()
        # An interrupt may have left a call half answered, or ended the workers too.
        with warnings.catch_warnings(), suppress(EOFError, ConnectionError):
            warnings.simplefilter("ignore")
            self._games.close(timeout=3)
        self._games.closed = True

    def _open(self, watched: bool) -> Any:
        games = [partial(_copy, self._make, watched)] * self.num_agents
        kind = AsyncVectorEnv if self.has_workers else SyncVectorEnv
        return kind(games, copy=False, autoreset_mode=AutoresetMode.DISABLED)

    def _start(
        self, agents: np.ndarray, rngs: list[np.random.Generator], parameters: list[dict[str, float]]
    ) -> list[np.ndarray]:
        seeds, chosen = [0] * self.num_agents, np.zeros(self.num_agents, bool)
        for agent, rng in zip(agents.tolist(), rngs, strict=True):
            seeds[agent], chosen[agent] = int(rng.integers(2**31)), True
        observation, info = self._games.reset(seed=seeds, options={"reset_mask": chosen})
        return self._observe(agents, [part[agents] for part in self.translation.parts(observation)], info)

    def _advance(self, actions: ActionTuple) -> Advance:
        observation, rewards, ended, truncated, info = self._games.step(self.translation.write(actions))
        self._endings = info.get("figures")
        observations = self._observe(self._agents, self.translation.parts(observation), info)
        return Advance(observations, rewards.astype(np.float32), ended, truncated & ~ended)

    def _observe(self, agents: np.ndarray, parts: list[np.ndarray], info: dict[str, Any]) -> list[np.ndarray]:
        if "mask" in info or any(mask is not None for mask in self._allowed):
            for agent in agents.tolist():
                self._allowed[agent] = info["mask"][agent][0] if "mask" in info and info["_mask"][agent] else None
        observations = self.translation.read(parts)
        if self.sounds is not None and self._heard is not None:
            audio = self.translation.inputs[self._heard].audio_format
            windows = observations[self._heard].reshape(-1, audio.history, audio.channels, audio.per_ear)[:, -1]
            self.sounds.update(zip(agents.tolist(), (windows * 2 - 1).repeat(2 // audio.channels, axis=1), strict=True))
        return observations

    def _figures(self, agents: list[int], ended: np.ndarray) -> dict[int, dict[str, float]]:
        figures = {agent: dict(self._endings[agent]) for agent in agents}
        self._judges |= any("success" in own for own in figures.values())
        return {agent: {"success": 0.0} | own for agent, own in figures.items()} if self._judges else figures

    def _masks(self) -> list[np.ndarray] | None:
        return self.translation.masks(self._allowed)

    def _set_pace(self, frames_a_second: float) -> None:
        """For a recording, which takes each observation's audio to be all the sound of one decision."""
        inputs = self.translation.inputs
        self._heard = next((index for index, own in enumerate(inputs) if own.kind == "audio"), None)
        audio = None if self._heard is None else inputs[self._heard].audio_format
        samples = audio.per_ear if audio else 1000
        pace = audio.rate / samples if audio and audio.rate else math.inf
        self.sound_rate = max(round(samples * (pace if 1 <= pace <= 60 else frames_a_second)), 1)
        self.decisions_per_second = self.sound_rate / samples

    def _seconds_a_step(self, sample: "_Brief") -> float:
        seconds, is_over, actions = [], True, self.spec.action_spec
        for _ in range(_TIMED_STEPS):
            if is_over:
                _, info = sample.reset(seed=0)
            action = actions.empty_action(1)
            if masks := self.translation.masks(info.get("mask", [None])):
                action.discrete[0] = [mask[0].argmin() for mask in masks]
            chosen, start = self.translation.write(action, 0), time.perf_counter()
            _, _, ended, truncated, info = sample.step(chosen)
            is_over = ended or truncated
            seconds.append(time.perf_counter() - start)
        return median(seconds)


class _Brief(gymnasium.Wrapper):
    """Keeps only what is needed of `info`, in tuples, which a vector environment passes on as they are."""

    _has_started = False

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        # ViZDoom's own games start their engine here, and it is silent unless it is led to OpenAL.
        with openal.within_reach() if not self._has_started and "vizdoom" in sys.modules else nullcontext():
            result, self._has_started = self.env.reset(seed=seed), True
        if not (isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict)):
            raise UsageError("The game's reset() must return (observation, info), as Gymnasium's do.")
        observation, info = result
        return observation, {"mask": (info["action_mask"],)} if "action_mask" in info else {}

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        if len(result := self.env.step(action)) != 5:
            raise UsageError("The game's step() must return (observation, reward, terminated, truncated, info).")
        observation, reward, ended, truncated, info = result
        brief: dict[str, Any] = {"mask": (info["action_mask"],)} if "action_mask" in info else {}
        if ended or truncated:
            numeric = {str(name): float(v) for name, v in info.items() if isinstance(v, numbers.Real | np.bool_)}
            numeric |= {"success": numeric.pop("is_success")} if "is_success" in numeric else {}
            brief["figures"] = tuple(numeric.items())
        return observation, reward, ended, truncated, brief


def _copy(make: Maker, watched: bool) -> gymnasium.Env:
    if multiprocessing.current_process().name.startswith("Worker<AsyncVectorEnv>"):
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the trainer, which still has a model to save
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # which closes the game, and prints nothing
    return _Brief(make(watched))
