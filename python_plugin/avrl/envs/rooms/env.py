"""The rules of Rooms: find the cube that hums."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from mlagents_envs.base_env import ActionSpec, ActionTuple
from mlagents_envs.side_channel import SideChannel
from numba import njit

from avrl.audio import mixer
from avrl.audio.sensor import AudioSensors
from avrl.envs.geometry import shortest_route
from avrl.envs.layout import Layout
from avrl.envs.lockstep import Advance, LockstepEnv, Outcome, seeker_spec
from avrl.envs.options import SearchOptions, option
from avrl.envs.rooms.camera import render
from avrl.envs.rooms.motion import move
from avrl.errors import UsageError

DECISIONS_PER_SECOND = 10
FULL_VOLUME_WITHIN = 1.0  # metres
_CLIP_RATE = 48_000


@dataclass(frozen=True)
class RoomsOptions(SearchOptions):
    layout: str = option("four_rooms", "a shipped layout's name, or a text file of # and .")
    camera_size: int = option(84, "side of the square camera, in pixels", within=(1, 1024))
    timeout: int = option(300, "decisions before an episode is interrupted", within=(1, 10**9), per_episode=True)
    success_radius: float = option(1.0, "metres from the target that count", within=(0, math.inf), per_episode=True)
    volume: float = option(1.0, "loudness of the target", within=(0, 1), per_episode=True)


class RoomsEnv(LockstepEnv[RoomsOptions]):
    """Each agent has a copy of the level, and a target, to itself."""

    def __init__(self, options: RoomsOptions, num_agents: int, seed: int, side_channels: Sequence[SideChannel]) -> None:
        spec = seeker_spec(options, options.camera_size, options.camera_size, ActionSpec.create_discrete((4,)))
        super().__init__(spec, options, num_agents, seed, side_channels)
        self._mix_rate = options.rate or mixer.MIX_RATE
        if self._mix_rate % DECISIONS_PER_SECOND:
            raise UsageError(f"The option rate must be a multiple of {DECISIONS_PER_SECOND} Hz, such as 16000.")
        self.layout = Layout.load(options.layout)
        self.starts, self.places, self.targets = np.zeros((3, num_agents, 2))
        self.headings = np.zeros(num_agents)
        self._walked, self._cursors, self._volumes, self._success_radii = np.zeros((4, num_agents))
        self._decisions_left = np.zeros(num_agents, np.int64)
        self._clip = mixer.tone(rate=_CLIP_RATE)
        self._ears = AudioSensors(options.audio_format, num_agents)

    def _begin(
        self, agents: np.ndarray, rngs: list[np.random.Generator], options: list[RoomsOptions]
    ) -> list[np.ndarray]:
        for agent, rng, episode in zip(agents, rngs, options, strict=True):
            start = self.layout.draw_start(rng, episode.min_distance, episode.max_distance)
            self.starts[agent], self.targets[agent], self.headings[agent] = start
            self._decisions_left[agent] = episode.timeout
            self._success_radii[agent] = episode.success_radius
            self._volumes[agent] = episode.volume
        self.places[agents] = self.starts[agents]
        self._walked[agents] = self._cursors[agents] = 0
        self._ears.clear(agents)
        return self._observe(agents)

    def _advance(self, actions: ActionTuple) -> Advance:
        move(self.layout.walls, self.places, self.headings, actions.discrete[:, 0], self._walked)
        self._decisions_left -= 1
        found = np.hypot(*(self.targets - self.places).T) <= self._success_radii
        return Advance(
            self._observe(self._agents), found.astype(np.float32), found, ~found & (self._decisions_left <= 0)
        )

    def _outcome(self, agent: int, ended: bool) -> Outcome:
        route = shortest_route(self.layout.walls, tuple(self.starts[agent]), tuple(self.targets[agent]))
        return Outcome(bool(ended), max(route - self._success_radii[agent], 0.0), self._walked[agent])

    def _observe(self, agents: np.ndarray) -> list[np.ndarray]:
        places, headings, targets = self.places[agents], self.headings[agents], self.targets[agents]
        sound = np.zeros((len(agents), 2, self._mix_rate // DECISIONS_PER_SECOND), np.float32)
        cursors, step = self._cursors[agents], _CLIP_RATE / self._mix_rate
        _mix(self._clip, cursors, step, self._volumes[agents], targets - places, headings, sound)
        self._cursors[agents] = cursors
        frames = render(self.layout.walls, places, headings, targets, self.options.camera_size)
        return [self._ears.hear(agents, sound), frames]


@njit(cache=True, nogil=True)
def _mix(
    clip: np.ndarray,
    cursors: np.ndarray,
    step: float,
    volumes: np.ndarray,
    offsets: np.ndarray,
    headings: np.ndarray,
    sound: np.ndarray,
) -> None:
    voice = np.empty(sound.shape[2], np.float32)
    for agent in range(len(sound)):
        dx, dy = offsets[agent]
        rightward = dx * math.cos(headings[agent]) + dy * math.sin(headings[agent])
        left, right = mixer.ear_gains(rightward, math.hypot(dx, dy), FULL_VOLUME_WITHIN)
        cursors[agent] = mixer.play(clip, cursors[agent], step, True, voice)
        mixer.add_voice(voice, volumes[agent] * left, volumes[agent] * right, sound[agent])
