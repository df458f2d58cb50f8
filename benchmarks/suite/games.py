"""The suite's own small games, for Gymnasium."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

Observation = dict[str, np.ndarray]
Step = tuple[Observation, float, bool, bool, dict]


class Predator(gymnasium.Env):
    """Seen from above, the agent eats food that it sees, and flees a slower predator that it only hears.

    An action is a velocity, and the agent always faces north. Food earns 1. Being caught costs 1 and ends the episode.
    """

    SIDE, PIXELS, FOODS, DECISIONS = 10.0, 40, 3, 200
    SPEED, CHASE, REACH = 0.4, 0.12, 0.7  # metres a decision, and metres
    STRIDE = 3  # decisions from one footstep to the next

    def __init__(self) -> None:
        self.action_space = spaces.Box(-1, 1, (2,), np.float32)
        camera = spaces.Box(0, 255, (3, self.PIXELS, self.PIXELS), np.uint8)
        self.observation_space = spaces.Dict(audio=spaces.Box(-1, 1, (2, 50), np.float32), camera=camera)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, dict]:
        super().reset(seed=seed)
        self.agent, self.predator = self._places(2)
        while np.linalg.norm(self.predator - self.agent) < self.SIDE / 2:
            self.agent, self.predator = self._places(2)
        self.foods, self.decisions = self._places(self.FOODS), 0
        return self._observe(), {}

    def step(self, action: np.ndarray) -> Step:
        self.decisions += 1
        self.agent = np.clip(self.agent + self.SPEED * np.clip(action, -1, 1), 0, self.SIDE)
        gap = self.agent - self.predator
        self.predator = self.predator + self.CHASE * gap / max(np.hypot(*gap), self.CHASE)
        eaten = np.hypot(*(self.foods - self.agent).T) < self.REACH
        self.foods[eaten] = self._places(eaten.sum())
        caught = bool(np.hypot(*(self.agent - self.predator)) < self.REACH)
        return self._observe(), float(eaten.sum() - caught), caught, self.decisions >= self.DECISIONS, {}

    def _places(self, count: int) -> np.ndarray:
        return self.np_random.uniform(0, self.SIDE, (count, 2))

    def _observe(self) -> Observation:
        """The camera follows the agent and is as wide as the field. What lies outside the field is grey."""
        scale, middle = self.PIXELS / self.SIDE, self.PIXELS // 2
        camera = np.full((3, self.PIXELS, self.PIXELS), 90, np.uint8)
        left, top = (middle - self.agent * scale).astype(int)
        camera[:, max(top, 0) : top + self.PIXELS, max(left, 0) : left + self.PIXELS] = 20
        for x, y in (middle + (self.foods - self.agent) * scale).astype(int).tolist():
            camera[1, max(y - 1, 0) : max(y + 2, 0), max(x - 1, 0) : max(x + 2, 0)] = 255
        gap = self.predator - self.agent
        distance = max(np.hypot(*gap), 1e-6)
        pan = (gap[0] / distance + 1) * np.pi / 4
        gains = np.array([[np.cos(pan)], [np.sin(pan)]]) * min(1, 1 / distance) * (self.decisions % self.STRIDE == 0)
        footstep = self.np_random.uniform(-1, 1, 50) * np.exp(-np.arange(50) / 20)
        return {"audio": (gains * footstep).astype(np.float32), "camera": camera}


class _Quiz(gymnasium.Env):
    """One question an episode, with two answers. The right one earns 1."""

    action_space = spaces.Discrete(2)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, dict]:
        super().reset(seed=seed)
        self.question, self.answer = self._ask(self.np_random)
        return self.question, {}

    def step(self, action: int) -> Step:
        is_right = bool(action == self.answer)
        return self.question, float(is_right), True, False, {"is_success": is_right}

    def _ask(self, rng: np.random.Generator) -> tuple[Observation, int]:
        raise NotImplementedError


class GridQuiz(_Quiz):
    """Is the one object on a one-hot grid sensor to the left or to the right?"""

    TAGS, SIDE = 5, 20
    observation_space = spaces.Dict(grid=spaces.Box(0, 1, (TAGS, SIDE, SIDE), np.float32))

    def _ask(self, rng: np.random.Generator) -> tuple[Observation, int]:
        grid = np.zeros((self.TAGS, self.SIDE, self.SIDE), np.float32)
        tag, row, column = rng.integers(grid.shape)
        grid[tag, row, column] = 1
        return {"grid": grid}, int(column >= self.SIDE // 2)


class BufferQuiz(_Quiz):
    """Is the flag set on the entity that the vector names? Each entity is its one-hot name and its flag."""

    NAMES = 6
    observation_space = spaces.Dict(
        entities=spaces.Box(0, 1, (NAMES, NAMES + 1), np.float32), named=spaces.Box(0, 1, (NAMES,), np.float32)
    )

    def _ask(self, rng: np.random.Generator) -> tuple[Observation, int]:
        names = rng.permutation(np.eye(self.NAMES, dtype=np.float32))
        flags, asked = rng.integers(2, size=(self.NAMES, 1)), rng.integers(self.NAMES)
        return {"entities": np.hstack([names, flags]).astype(np.float32), "named": names[asked]}, int(flags[asked, 0])
