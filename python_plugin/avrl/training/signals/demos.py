"""Reads Unity's `.demo` files as an agent would have perceived them."""

import numpy as np
import torch
from mlagents.trainers.buffer import BufferKey
from mlagents.trainers.demo_loader import demo_to_buffer
from mlagents.trainers.trajectory import ObsUtil
from mlagents_envs.base_env import BehaviorSpec

from avrl.algorithms.experience import Rows
from avrl.errors import UsageError
from avrl.networks.actor_critic import ActorCritic
from avrl.networks.blueprint import Blueprint
from avrl.training.actor import Actor


def read_demonstrations(path: str, spec: BehaviorSpec, blueprint: Blueprint) -> Rows:
    """A rollout's columns, and `done`, for each decision in turn.

    Actions are as the game received them, and an LSTM's state is left at zero.
    """
    try:
        _, buffer = demo_to_buffer(path, 1, spec)
        done = np.array(buffer[BufferKey.DONE], bool)
        # ML-Agents makes a row of an episode's last observation too, though nothing was decided there.
        kept = np.flatnonzero(~np.append(False, done[:-1])[: len(done)])
        parts = [buffer[key] for key in (BufferKey.CONTINUOUS_ACTION, BufferKey.DISCRETE_ACTION) if key in buffer]
        actions = torch.from_numpy(np.concatenate([np.array(part, np.float32) for part in parts], axis=1))
    except Exception as error:  # its loader's errors share no narrower base
        reason = " ".join(str(error).split()).partition("The shape")[0] or "Its observations are not this game's."
        raise UsageError(
            f"Cannot learn from {path}: {reason} Give a .demo of this game, or a folder of them."
        ) from None
    network = ActorCritic(blueprint, 1, True)  # any will do, as nothing in a percept is learned
    observations, actor, rows = ObsUtil.from_buffer(buffer, len(spec.observation_specs)), Actor(network, 0, False), []
    memory, lstm = np.zeros((1, network.memory_size), np.float32), [torch.zeros(1, blueprint.memory_size)]
    for row in kept:
        seen = actor.perceive([sensor[row][None] for sensor in observations], memory)
        rows.append(seen.rows())
        memory = network.next_memory(*seen, actions[row : row + 1], lstm).numpy() * ~done[row]
    columns = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
    allowed = np.ones((len(kept), network.actions.choices), np.float32)
    return columns | {"action": actions.numpy()[kept], "allowed": allowed, "done": done[kept]}
