"""The rules of the five-room search: find the pillar that hums."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from mlagents_envs.base_env import ActionSpec, ActionTuple
from mlagents_envs.side_channel import SideChannel

from avrl.audio import mixer
from avrl.audio.format import AudioFormat
from avrl.envs.doom import wad
from avrl.envs.doom.engine import TICS_PER_SECOND, Start
from avrl.envs.doom.env import DoomEnv, DoomOptions, frame_skip_option
from avrl.envs.geometry import shortest_route
from avrl.envs.layout import Layout
from avrl.envs.lockstep import Outcome
from avrl.envs.options import SearchOptions, option

_ACTIONS = 4
# The last button is no action: it gives the player a random heading as an episode starts.
# The start waits out a map's first 8 tics, in which the player cannot move or turn.
_CONFIG = """
doom_scenario_path = search.wad
available_buttons = { MOVE_FORWARD MOVE_BACKWARD TURN_LEFT TURN_RIGHT TURN_LEFT_RIGHT_DELTA }
living_reward = -1
episode_start_time = 8
render_hud = false
render_weapon = false
render_crosshair = false
render_messages = false
game_args = +sv_cheats 1
"""


@dataclass(frozen=True)
class DoomSearchOptions(DoomOptions, SearchOptions):
    audio: str = option(
        "engine",
        "engine for Doom's own mix, distance for a mono tone that is louder when nearer, or off",
        choices=("engine", "distance", "off"),
    )
    frame_skip: int = frame_skip_option(10)
    layout: str = option("five_rooms", "a shipped layout's name, or a text file of # and .")
    timeout: int = option(2100, "tics before an episode is interrupted", within=(1, 10**9), per_episode=True)
    success_radius: float = option(96.0, "map units from the target that count", within=(0, math.inf), per_episode=True)

    @property
    def audio_format(self) -> AudioFormat:
        if self.audio == "distance":
            return AudioFormat(self.samples, 1, self.history, self.rate or None)
        return super().audio_format


class DoomSearchEnv(DoomEnv[DoomSearchOptions]):
    def __init__(
        self, options: DoomSearchOptions, num_agents: int, seed: int, side_channels: Sequence[SideChannel]
    ) -> None:
        self.layout = Layout.load(options.layout)
        settings = options.engine_settings(_CONFIG, Path(), {"search.wad": wad.build_wad(self.layout.walls)})
        super().__init__(settings, ActionSpec.create_discrete((_ACTIONS,)), options, num_agents, seed, side_channels)
        #: In map units, where y points up the page.
        self.places, self.targets = np.zeros((2, num_agents, 2))
        self._shortest, self._walked, self._success_radii = np.zeros((3, num_agents))
        self._presses = np.eye(_ACTIONS)
        self._tone = mixer.tone(rate=options.sound_rate)
        self._cursors = np.zeros(num_agents, np.int64)

    def _plan(self, agent: int, rng: np.random.Generator, options: DoomSearchOptions) -> tuple[Start, int]:
        walls = self.layout.walls
        start, target, heading = self.layout.draw_start(rng, options.min_distance, options.max_distance)
        self.places[agent] = place = wad.to_map(walls, start)
        self.targets[agent] = goal = wad.to_map(walls, target)
        route = shortest_route(walls, tuple(start), tuple(target)) * wad.CELL
        self._shortest[agent] = max(route - options.success_radius, 0.0)
        self._success_radii[agent] = options.success_radius
        self._walked[agent] = self._cursors[agent] = 0
        right_of_east = math.remainder(math.degrees(heading) - 90, 360)
        buttons = (*[0.0] * _ACTIONS, right_of_east)
        return Start(int(rng.integers(2**31)), wad.placing_commands(goal, place), buttons), options.timeout

    def _buttons(self, actions: ActionTuple) -> np.ndarray:
        return self._presses[actions.discrete[:, 0]]

    def _judge(self, rewards: np.ndarray, ended: np.ndarray, alive: np.ndarray) -> None:
        self._walked += np.hypot(*(self._reports.places - self.places).T)
        self.places[:] = self._reports.places
        ended[:] = alive & (self._distances() <= self._success_radii)
        rewards += ended

    def _outcome(self, agent: int, ended: bool) -> Outcome:
        return Outcome(bool(ended), self._shortest[agent], self._walked[agent])

    def _sound(self, agents: np.ndarray) -> np.ndarray:
        if self.options.audio == "engine":
            return super()._sound(agents)
        frames = self.options.sound_rate // TICS_PER_SECOND * self.options.frame_skip
        voices = self._tone.take(self._cursors[agents, None] + np.arange(frames), mode="wrap")
        self._cursors[agents] = (self._cursors[agents] + frames) % len(self._tone)
        voices *= wad.FULL_VOLUME_WITHIN / np.maximum(self._distances()[agents, None], wad.FULL_VOLUME_WITHIN)
        return np.stack([voices, voices], axis=1)

    def _distances(self) -> np.ndarray:
        return np.hypot(*(self.targets - self.places).T)
