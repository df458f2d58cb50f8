"""Steers an agent with the keys that are held."""

from collections.abc import Callable, Collection

import numpy as np
from mlagents_envs.base_env import ActionTuple, DecisionSteps

from avrl.envs.lockstep import IDLE, LockstepEnv

#: By an action's name. Any other takes the next free digit.
_KEYS = {
    "MOVE_FORWARD": ("up", "w"),
    "MOVE_BACKWARD": ("down", "s"),
    "TURN_LEFT": ("left",),
    "TURN_RIGHT": ("right",),
    "MOVE_LEFT": ("a",),
    "MOVE_RIGHT": ("d",),
    "ATTACK": ("space",),
    "USE": ("e",),
}
_SPARE = "1234567890qrtyuop"
_AXES = [("left", "right"), ("down", "up"), ("j", "l"), ("k", "i"), ("z", "x"), ("c", "v"), ("b", "n"), ("f", "g")]


class Keyboard:
    """A game with no action for doing nothing waits while no key is held."""

    def __init__(self, world: LockstepEnv, held: Callable[[], Collection[str]]) -> None:
        actions, spare, self._held = world.spec.action_spec, iter(_SPARE), held
        self._names = world.action_names or [
            [
                IDLE if size == 2 < actions.discrete_size + 1 and not choice else f"action {choice}"
                for choice in range(size)
            ]
            for size in actions.discrete_branches
        ]
        self._keys = [
            [() if name == IDLE else _KEYS.get(name) or (next(spare, ""),) for name in own] for own in self._names
        ]
        taken = {key for branch in self._keys for keys in branch for key in keys}
        free = [pair for pair in _AXES if not taken & set(pair)]
        self._axes = (free + [("", "")] * actions.continuous_size)[: actions.continuous_size]

    def __str__(self) -> str:
        pairs = [pair for own in zip(self._keys, self._names, strict=True) for pair in zip(*own, strict=True)]
        lines = [(" or ".join(keys), name.lower().replace("_", " ")) for keys, name in pairs]
        lines += [
            (" and ".join(keys), f"continuous action {index}") for index, keys in enumerate(self._axes) if keys[0]
        ]
        return "\n".join(f"{keys:16}{meaning}" for keys, meaning in [*lines, ("escape", "stop")] if keys)

    def __call__(self, steps: DecisionSteps) -> ActionTuple | None:
        held, chosen = set(self._held()), []
        for branch, (names, keys) in enumerate(zip(self._names, self._keys, strict=True)):
            allowed = [
                choice
                for choice in range(len(keys))
                if not (steps.action_mask and steps.action_mask[branch][0, choice])
            ]
            pressed = [choice for choice in allowed if held & set(keys[choice])]
            idle = [choice for choice in allowed if names[choice] == IDLE] or allowed[
                : bool(held) and len(self._keys) > 1
            ]
            if not (pressed or idle):
                return None
            chosen.append((pressed or idle)[-1])  # so a turn wins over walking on
        axes = [(high in held) - (low in held) for low, high in self._axes]
        return ActionTuple(np.array([axes], np.float32), np.array([chosen], np.int32))
