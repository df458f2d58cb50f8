"""A trained agent, for a program of your own to play."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from mlagents_envs.base_env import ActionTuple, DecisionSteps

from avrl.envs.translation import Translation
from avrl.errors import UsageError
from avrl.evaluation.model import Model


class Policy:
    """Takes one agent's observation, or a batch with the agents first, in the form that the game gives it.

    From `avrl.make` or Unity that is `DecisionSteps` or their `obs`, and the answer is an `ActionTuple`.
    From Gymnasium it is an observation, and the answer is an action.
    """

    def __init__(self, model: Model, translation: Translation | None, deterministic: bool) -> None:
        self._model, self._translation, self._deterministic = model, translation, deterministic
        self._memories: dict[int, np.ndarray] = {}

    def reset(self, agents: Sequence[int] | np.ndarray | None = None) -> None:
        """Starts an episode: for all, or for the agents that these ids, rows or truths pick."""
        picked = np.asarray(list(self._memories) if agents is None else agents)
        for agent in (np.flatnonzero(picked) if picked.dtype == bool else picked).tolist():
            self._memories.pop(agent, None)

    def act(self, observation: Any, action_mask: Any = None) -> Any:
        """`action_mask` is a Gymnasium game's `info["action_mask"]`."""
        if isinstance(observation, DecisionSteps):
            return self._decide(observation.obs, observation.action_mask, observation.agent_id.tolist())
        if self._translation:
            return self._act_translated(self._translation, observation, action_mask)
        is_named = isinstance(observation, Mapping)
        parts = [np.asarray(part) for part in (map(observation.get, sorted(observation)) if is_named else observation)]
        is_single = bool(parts) and parts[0].shape == self._model.shapes[0]
        parts = [part[None] for part in parts] if is_single else parts
        actions = self._decide(parts, None, None)
        if not is_named:
            return actions
        given = {"continuous": actions.continuous, "discrete": actions.discrete}
        given["discrete"] = actions.discrete[:, 0] if actions.discrete.shape[1] == 1 else actions.discrete
        given = {name: part[0] if is_single else part for name, part in given.items() if part.size}
        return given if len(given) > 1 else given.popitem()[1]

    def _act_translated(self, translation: Translation, observation: Any, mask: Any) -> Any:
        try:
            parts = translation.parts(observation)
        except (KeyError, IndexError, TypeError):
            parts = []
        wanted, shapes = [tuple(own.shape) for own in translation.inputs], [part.shape for part in parts]
        if wanted not in (shapes, [shape[1:] for shape in shapes]):
            about = "; ".join(map(str, translation.inputs))
            raise UsageError(f"{self._model.path} takes its own game's observations, which are: {about}.")
        is_single = wanted == shapes
        masks = translation.masks([mask] if is_single or mask is None else mask)
        actions = self._decide(translation.read([part[None] for part in parts] if is_single else parts), masks, None)
        return translation.write(actions, 0 if is_single else slice(None))

    def _decide(self, parts: list[np.ndarray], masks: list[np.ndarray] | None, agents: list[int] | None) -> ActionTuple:
        model = self._model
        if (shapes := [part.shape[1:] for part in parts]) != model.shapes:
            raise UsageError(
                f"{model.path} takes observations of {model.shapes}, not {shapes}. Give it its own game's."
            )
        if not (agents := list(range(len(parts[0]))) if agents is None else agents):
            return model.actions.empty_action(0)
        floats = [np.divide(part, 255 if part.dtype == np.uint8 else 1, dtype=np.float32) for part in parts]
        memory = np.array([self._memories.get(agent, model.blank_memory) for agent in agents])
        actions, memory = model.decide(floats, masks, memory, self._deterministic)
        self._memories.update(zip(agents, memory, strict=True))
        return actions
