"""Hide and seek in Rooms. Each of two players sees the other as a cube, and hears the other's footsteps."""

from collections.abc import Sequence

import attr
import numpy as np
from mlagents_envs.base_env import ActionTuple
from mlagents_envs.side_channel import SideChannel

from avrl.envs.lockstep import Advance
from avrl.envs.rooms.env import RoomsEnv
from avrl.envs.rooms.motion import move
from avrl.envs.rooms.options import RoomsOptions

_HIDER_PACE = 0.6  # of the seeker's
_ESCAPE = 30.0  # metres that the hider must walk, so that keeping still wins nothing
_QUIET_STEP = 0.05  # metres


class DuelEnv(RoomsEnv):
    """Agents 0 and 1 play each other, then 2 and 3, and so on. The first of each pair seeks."""

    def __init__(self, options: RoomsOptions, games: int, seed: int, side_channels: Sequence[SideChannel]) -> None:
        options = attr.evolve(options, sound="footsteps") if options.sound == "tone" else options
        super().__init__(options, 2 * games, seed, side_channels)
        self._rivals = self._agents ^ 1
        self._seeks, self._volumes = self._agents % 2 == 0, np.zeros(2 * games)

    def _set_out(self, agent: int, rng: np.random.Generator, options: RoomsOptions) -> None:
        world, rival = self.world, agent ^ 1
        self._volumes[agent] = options.volume
        if self._seeks[agent]:
            return super()._set_out(agent, rng, options)
        world.levels[agent], world.counts[agent] = world.levels[rival], 1
        self.starts[agent], world.cubes[agent, 0] = world.cubes[rival, 0], self.starts[rival]
        self._first_headings[agent] = rng.uniform(0, 2 * np.pi)

    def _advance(self, actions: ActionTuple) -> Advance:
        before, strides, pace = self.places.copy(), np.zeros(self.num_agents), np.where(self._seeks, 1, _HIDER_PACE)
        move(self.world, actions.discrete[:, 0], strides)
        self.places[:] = before + (self.places - before) * pace[:, None]
        self.targets[:] = self.places[self._rivals]
        self._walked += strides * pace
        self._decisions += 1
        seekers, hiders = self._agents & ~1, self._agents | 1  # the seeker's options rule the game
        self._found = np.hypot(*(self.targets - self.places).T) <= self._success_radii[seekers]
        escaped = ~self._found & (self._walked[hiders] >= _ESCAPE)
        rewards = (self._found.astype(np.float32) - escaped) * np.where(self._seeks, 1, -1).astype(np.float32)
        ended = self._found | escaped | (self._decisions >= self._timeouts[seekers])  # a draw is a result too
        observations = self._observe(self._agents, strides[self._rivals] > _QUIET_STEP)
        return Advance(observations, rewards, ended, np.zeros(self.num_agents, bool))

    def _figures(self, agents: list[int], ended: np.ndarray) -> dict[int, dict[str, float]]:
        return {agent: {"caught": float(self._found[agent])} for agent in agents if self._seeks[agent]}

    def _observe(self, agents: np.ndarray, rival_moved: np.ndarray | bool = False) -> list[np.ndarray]:
        self._soundscape.set_volumes(agents, self._volumes[agents] * rival_moved)
        return super()._observe(agents)
