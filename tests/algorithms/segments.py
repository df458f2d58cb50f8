"""Made-up experience."""

import numpy as np
from avrl.algorithms.experience import Segment


def segment(inputs, rewards, actions=None, allowed=None, agent=0, starts=True, done=True, ended=True):
    """`inputs` has one more row than `rewards`."""
    count = len(inputs)
    actions = np.zeros(count - 1) if actions is None else actions
    rows = {
        "input_0": np.asarray(inputs),
        "state": np.zeros((count, 0), np.float32),
        "allowed": np.ones((count, 2), np.float32) if allowed is None else np.array(allowed, np.float32),
        "action": np.append(actions, 0).astype(np.float32)[:, None],
        "log_prob": np.full((count, 1), np.log(0.5), np.float32),
        "reward": np.append(rewards, 0).astype(np.float32),
    }
    return Segment(agent, rows, starts, done, ended and done)
