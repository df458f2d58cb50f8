"""A game with all that ML-Agents allows. Each step shows a cue, and pays the agent that answers it."""

import numpy as np
from mlagents_envs.base_env import (
    ActionSpec,
    BaseEnv,
    BehaviorSpec,
    DecisionSteps,
    DimensionProperty,
    ObservationSpec,
    ObservationType,
    TerminalSteps,
)

EPISODE = 5  # decisions


def sensor(name, *shape, first=DimensionProperty.NONE, kind=ObservationType.DEFAULT):
    return ObservationSpec(shape, (first, *[DimensionProperty.NONE] * (len(shape) - 1)), kind, name)


CUE = sensor("Cue", 2)
CLUTTER = [
    sensor("Eye", 3, 24, 30),
    sensor("Depth", 1, 4, 4),
    sensor("StackingSensor_size2_AudioSensor", 20),
    sensor("Microphone", 8),
    sensor("Friends", 3, 2, first=DimensionProperty.VARIABLE_SIZE),
    sensor("Goal", 2, kind=ObservationType.GOAL_SIGNAL),
]
SPECS = {
    "Fox": BehaviorSpec([CUE, *CLUTTER], ActionSpec(1, (3, 2))),
    "Owl?team=0": BehaviorSpec([CUE], ActionSpec(1, ())),
    "Owl?team=1": BehaviorSpec([CUE], ActionSpec(1, ())),
    "Hare": BehaviorSpec([CUE, CLUTTER[0]], ActionSpec(0, (3, 2))),
}


class Menagerie(BaseEnv):
    """Agents decide out of step, and take a new id for each episode, as in Unity. The third choice is masked."""

    def __init__(self, num_agents, seed, side_channels):
        self._rng, self._count = np.random.default_rng(seed), num_agents
        self.masked_actions = 0

    @property
    def behavior_specs(self):
        return SPECS

    def reset(self):
        self._ids = {name: np.arange(self._count) + index * self._count for index, name in enumerate(SPECS)}
        self._cues, self._rewards, self._ages = ({name: np.zeros(self._count, int) for name in SPECS} for _ in range(3))
        self._deciding, self._steps = {}, {}
        self.step()

    def step(self):
        for name, spec in SPECS.items():
            deciding = self._deciding[name] = np.flatnonzero(self._rng.random(self._count) < 0.7)
            done = deciding[self._ages[name][deciding] == EPISODE]
            obs, rewards, ids, *groups = self._report(name, done)
            finished = TerminalSteps(obs, rewards, self._rng.random(len(done)) < 0.5, ids, *groups)
            self._ids[name][done] += len(SPECS) * self._count
            self._ages[name][done] = self._rewards[name][done] = 0
            self._cues[name][deciding] = self._rng.integers(2, size=len(deciding))
            masks = [np.tile(np.arange(size) == 2, (len(deciding), 1)) for size in spec.action_spec.discrete_branches]
            obs, rewards, ids, *groups = self._report(name, deciding)
            self._steps[name] = DecisionSteps(obs, rewards, ids, masks or None, *groups), finished

    def get_steps(self, behavior_name):
        return self._steps[behavior_name]

    def set_actions(self, behavior_name, action):
        deciding = self._deciding[behavior_name]
        answers = action.discrete[:, 0] if action.discrete.size else action.continuous[:, 0] > 0
        self.masked_actions += np.sum(answers == 2)
        self._rewards[behavior_name][deciding] = answers == self._cues[behavior_name][deciding]
        self._ages[behavior_name][deciding] += 1

    def set_action_for_agent(self, behavior_name, agent_id, action):
        raise NotImplementedError

    def close(self):
        pass

    def _report(self, name, agents):
        obs = [np.eye(2, dtype=np.float32)[self._cues[name][agents]]]
        for clutter in SPECS[name].observation_specs[1:]:
            values = np.full((len(agents), *clutter.shape), -3.3 if clutter.name == "Depth" else 0.4, np.float32)
            obs.append(values)
        rewards = self._rewards[name][agents].astype(np.float32)
        return obs, rewards, self._ids[name][agents], np.zeros(len(agents), int), np.zeros(len(agents), np.float32)
