"""What the environment tests share."""

import os
import re
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from mlagents_envs.base_env import ActionTuple, BaseEnv, DecisionSteps, TerminalSteps

FORWARD, BACK, LEFT, RIGHT = range(4)


def steps(env: BaseEnv) -> tuple[DecisionSteps, TerminalSteps]:
    (behavior,) = env.behavior_specs
    return env.get_steps(behavior)


def act(env: BaseEnv, actions: object) -> tuple[DecisionSteps, TerminalSteps]:
    """Steps with one discrete action for all agents, or one for each."""
    (behavior,) = env.behavior_specs
    env.set_actions(behavior, ActionTuple(discrete=np.broadcast_to(actions, len(steps(env)[0]))[:, None]))
    env.step()
    return steps(env)


def record(env: BaseEnv, decisions: int, seed: int = 0) -> list[np.ndarray]:
    """Resets, plays random actions and returns everything that the agents were given."""
    rng = np.random.default_rng(seed)
    env.reset()
    (spec,) = env.behavior_specs.values()
    seen = list(steps(env)[0].obs)
    for _ in range(decisions):
        going, done = act(env, rng.integers(spec.action_spec.discrete_branches[0], size=len(steps(env)[0])))
        seen += [*going.obs, going.reward, going.agent_id, *done.obs, done.reward, done.agent_id, done.interrupted]
    return seen


def same(first: list[np.ndarray], second: list[np.ndarray]) -> bool:
    return len(first) == len(second) and all(map(np.array_equal, first, second))


def ear_levels(audio: np.ndarray) -> np.ndarray:
    """The peak of each ear of stereo observations, [agents, 2], where 1 is full scale."""
    return np.abs(audio * 2 - 1).reshape(len(audio), 2, -1).max(axis=2)


def examples(page: str) -> list[str]:
    """The Python blocks of a page of the docs."""
    return re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs" / page).read_text(), re.S)


def free_port(count: int = 1) -> int:
    """The first of `count` free ports in a row."""
    while True:
        with socket.create_server(("localhost", 0)) as first:
            port = first.getsockname()[1]
            try:
                for following in range(port + 1, port + count):
                    socket.create_server(("localhost", following)).close()
            except OSError:
                continue
            return port


def _living() -> dict[int, tuple[int, str]]:
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat=,comm="], text=True)
    rows = [line.split(maxsplit=3) for line in table.splitlines()]
    return {int(pid): (int(parent), Path(name).name) for pid, parent, state, name in rows if state[0] != "Z"}


def children(parent: int) -> list[int]:
    return [pid for pid, (its_parent, _) in _living().items() if its_parent == parent]


def engines_under(ancestor: int | None = None) -> dict[int, int]:
    """The Doom engines that a process runs, each with its worker."""
    living = _living()
    return {
        pid: worker
        for pid, (worker, name) in living.items()
        if name == "vizdoom" and living.get(worker, (0,))[0] == (ancestor or os.getpid())
    }


def all_gone(pids: object) -> bool:
    return eventually(lambda: _living().keys().isdisjoint(pids))


def eventually(condition: Callable[[], object], seconds: float = 30) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
