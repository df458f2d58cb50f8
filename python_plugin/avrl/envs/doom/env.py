"""What every Doom environment does: step the engines together, count their tics, and observe."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import attr
import numpy as np
from mlagents_envs.base_env import ActionSpec, ActionTuple
from mlagents_envs.side_channel import SideChannel

from avrl.envs.doom.cores import usable_cores
from avrl.envs.doom.engine import TICS_PER_SECOND, Move, Settings, Start, Status
from avrl.envs.doom.pool import EnginePool
from avrl.envs.doom.replay import FULL_WIDTH, Replay
from avrl.envs.lockstep import Advance
from avrl.envs.options import Options
from avrl.envs.seeker import VARIABLES_SENSOR, SeekerEnv, seeker_spec, vector_sensor
from avrl.fields import setting

SOUND_RATES = (11_025, 22_050, 44_100)


def frame_skip_option(default: int) -> int:
    return setting(default, "tics, of 35 a second, that one decision lasts", within=(1, 350))


@attr.frozen(slots=False)
class DoomOptions(Options):
    rate: int = setting(0, "Hz of a Latest window of consecutive samples; 0 gives Span", choices=(0, *SOUND_RATES))
    audio: str = setting("engine", "engine for Doom's own mix, or off for no audio sensor", choices=("engine", "off"))
    frame_skip: int = frame_skip_option(4)
    camera_width: int = setting(80, "pixels across the 4:3 camera", choices=(80, 160, 320, 640))
    workers: int = setting(0, "processes that run the engines; 0 gives one for each core", within=(0, 1024))

    @property
    def sound_rate(self) -> int:
        return self.rate or SOUND_RATES[0]

    @property
    def decisions_per_second(self) -> float:
        return TICS_PER_SECOND / self.frame_skip

    def engine_settings(
        self, config: str, changes: dict[str, Any], files: dict[str, bytes], variables: tuple[str, ...]
    ) -> Settings:
        sound_rate = self.sound_rate if self.audio == "engine" else None
        return Settings(config, changes, files, variables, self.camera_width, self.frame_skip, sound_rate)


DoomOptionsType = TypeVar("DoomOptionsType", bound=DoomOptions)


class DoomEnv(SeekerEnv[DoomOptionsType]):
    """Each agent has an engine to itself. The policy gets the first `observed` of the settings' variables."""

    def __init__(
        self,
        settings: Settings,
        actions: ActionSpec,
        options: DoomOptionsType,
        num_agents: int,
        seed: int,
        side_channels: Sequence[SideChannel],
        observed: int = 0,
    ) -> None:
        spec = seeker_spec(options, *settings.camera_shape[1:], actions)
        if options.audio == "off":
            del spec.observation_specs[0]
        if observed:
            spec.observation_specs.append(vector_sensor(VARIABLES_SENSOR, observed))
        super().__init__(spec, options, num_agents, seed, side_channels)
        self.settings, self._observed = settings, observed
        self._tics_left = np.zeros(num_agents, np.int64)
        workers = options.workers or len(usable_cores())
        self._pool, self._replay = EnginePool(settings, num_agents, workers), Replay(settings, num_agents, workers)
        self._reports = self._pool.reports

    @abstractmethod
    def _plan(self, agent: int, rng: np.random.Generator, options: DoomOptionsType) -> tuple[Start, int]:
        """How this agent's next episode starts, and its timeout in tics."""

    @abstractmethod
    def _buttons(self, actions: ActionTuple) -> np.ndarray:
        """The value of each of the engine's buttons, [agents, buttons]."""

    def _judge(self, rewards: np.ndarray, ended: np.ndarray, alive: np.ndarray) -> None:
        """Adds, in place, rules that the engine does not know."""

    def _sound(self, agents: np.ndarray) -> np.ndarray:
        return self._reports.sounds[agents]

    def picture(self, agent: int) -> np.ndarray:
        """It is 640x480, whatever the camera's size, in each episode that starts while the game is watched."""
        return self._replay.frame(agent) if self._replay.has_seen_the_start(agent) else super().picture(agent)

    def close(self) -> None:
        self._pool.close()
        self._replay.close()

    def _begin(
        self, agents: np.ndarray, rngs: list[np.random.Generator], options: list[DoomOptionsType]
    ) -> list[np.ndarray]:
        starts = {}
        for agent, rng, episode in zip(agents.tolist(), rngs, options, strict=True):
            starts[agent], self._tics_left[agent] = self._plan(agent, rng, episode)
        self._pool.start(starts)
        self._follow(starts)
        return self._observe(agents)

    def _advance(self, actions: ActionTuple) -> Advance:
        tics = np.minimum(self._tics_left, self.options.frame_skip)
        moves = dict(enumerate(map(Move, self._buttons(actions).tolist(), tics.tolist())))
        self._pool.run(moves)
        self._follow(moves)
        self._tics_left -= tics
        statuses = self._reports.statuses
        alive, ended = statuses != Status.DIED.value, statuses == Status.ENDED.value
        rewards = np.where(alive, self._reports.rewards, 0)
        self._judge(rewards, ended, alive)
        over = (statuses != Status.PLAYING.value) | (self._tics_left <= 0)
        return Advance(self._observe(self._agents), rewards, ended, over & ~ended)

    def _follow(self, requests: Mapping[int, Start | Move]) -> None:
        if self.sounds is not None and self.options.camera_width < FULL_WIDTH:
            self._replay.follow(requests)

    def _observe(self, agents: np.ndarray) -> list[np.ndarray]:
        audio = [] if self.options.audio == "off" else [self._hear(agents, self._sound(agents))]
        variables = [self._reports.variables[agents, : self._observed].astype(np.float32)] if self._observed else []
        return [*audio, self._reports.frames[agents], *variables]
