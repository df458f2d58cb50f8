"""The rules of Rooms: find the cube that hums."""

from collections.abc import Sequence

import numpy as np
from mlagents_envs.base_env import ActionSpec, ActionTuple
from mlagents_envs.side_channel import SideChannel

from avrl.envs.layout import load_layouts
from avrl.envs.lockstep import Advance
from avrl.envs.rooms.camera import render
from avrl.envs.rooms.distractors import draw_distractors, with_obstacles
from avrl.envs.rooms.motion import STRIDE, TURN, move, nearest_cubes
from avrl.envs.rooms.options import DECISIONS_PER_SECOND, RoomsOptions
from avrl.envs.rooms.soundscape import Soundscape
from avrl.envs.rooms.world import World
from avrl.envs.scoring import Effort, Gait, Outcome, Scene, least_effort
from avrl.envs.seeker import SeekerEnv, seeker_spec

_GAIT = Gait(STRIDE, TURN)


class RoomsEnv(SeekerEnv[RoomsOptions]):
    """Each agent has a copy of the level, and a target, to itself."""

    def __init__(self, options: RoomsOptions, num_agents: int, seed: int, side_channels: Sequence[SideChannel]) -> None:
        spec = seeker_spec(options, options.camera_size, options.camera_size, ActionSpec.create_discrete((4,)))
        super().__init__(spec, options, num_agents, seed, side_channels)
        self.layouts = load_layouts(options.layout)
        self.world = world = World.empty(self.layouts, num_agents)
        self.places, self.headings, self.targets = world.places, world.headings, world.cubes[:, 0]
        self.starts = np.zeros((num_agents, 2))
        self._first_headings, self._walked, self._success_radii = np.zeros((3, num_agents))
        self._decisions, self._timeouts = np.zeros((2, num_agents), np.int64)
        self._found = np.zeros(num_agents, bool)
        self._soundscape = Soundscape(options, world)

    def scene(self, agent: int) -> Scene:
        world = self.world
        cubes = world.cubes[agent, : world.counts[agent]]
        return Scene(self.layouts[world.levels[agent]].walls, world.places[agent].copy(), cubes.copy())

    def _begin(
        self, agents: np.ndarray, rngs: list[np.random.Generator], options: list[RoomsOptions]
    ) -> list[np.ndarray]:
        for agent, rng, episode in zip(agents, rngs, options, strict=True):
            self._set_out(agent, rng, episode)
            self._soundscape.begin(agent, rng, episode)
            self._timeouts[agent], self._success_radii[agent] = episode.timeout, episode.success_radius
        self.places[agents], self.headings[agents] = self.starts[agents], self._first_headings[agents]
        self._walked[agents] = self._decisions[agents] = 0
        return self._observe(agents)

    def _set_out(self, agent: int, rng: np.random.Generator, options: RoomsOptions) -> None:
        world = self.world
        world.levels[agent] = level = rng.integers(len(self.layouts))
        layout = self.layouts[level]
        start, target, self._first_headings[agent] = layout.draw_start(rng, options.min_distance, options.max_distance)
        self.starts[agent], world.counts[agent] = start, 1 + options.distractors
        world.cubes[agent, : 1 + options.distractors] = [target, *draw_distractors(layout, start, target, options, rng)]
        angles = rng.uniform(0, 2 * np.pi, world.cubes.shape[1])
        world.velocities[agent].T[:] = np.sin(angles), np.cos(angles)
        world.velocities[agent] *= options.target_speed / DECISIONS_PER_SECOND

    def _advance(self, actions: ActionTuple) -> Advance:
        move(self.world, actions.discrete[:, 0], self._walked)
        self._decisions += 1
        cubes, distances = nearest_cubes(self.world)
        ended = distances <= self._success_radii
        self._found = ended & (cubes == 0)
        timed_out = ~ended & (self._decisions >= self._timeouts)
        return Advance(self._observe(self._agents), self._found.astype(np.float32), ended, timed_out)

    def _outcome(self, agent: int, ended: bool) -> Outcome:
        walls, _, cubes = self.scene(agent)
        radius = self._success_radii[agent]
        if len(cubes) > 1 and not self.world.velocities[agent].any():
            walls = with_obstacles(walls, cubes[1:], radius)
        least = least_effort(walls, self.starts[agent], self._first_headings[agent], cubes[0], radius, _GAIT)
        return Outcome(bool(self._found[agent]), least, Effort(self._walked[agent], int(self._decisions[agent])))

    def _observe(self, agents: np.ndarray) -> list[np.ndarray]:
        return [self._hear(agents, self._soundscape.mix(agents)), render(self.world, agents, self.options.camera_size)]
