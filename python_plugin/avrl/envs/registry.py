"""Finds the environment that an ENV names. Imports wait until one is made, so `import avrl` is instant."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from avrl.errors import UsageError

if TYPE_CHECKING:
    from gymnasium.vector import VectorEnv
    from mlagents_envs.base_env import BaseEnv
    from mlagents_envs.side_channel import SideChannel

    from avrl.envs.options import Options

EDITOR = "editor"


def is_doom_config(env: str) -> bool:
    return env.lower().endswith(".cfg")


def in_process(env: str) -> tuple[Callable[..., Any], type[Options]] | None:
    """The class and the options of one of our own environments; None for the Unity Editor or a build."""
    if env == "rooms":
        from avrl.envs.rooms.env import RoomsEnv
        from avrl.envs.rooms.options import RoomsOptions

        return RoomsEnv, RoomsOptions
    if env == "doom":
        from avrl.envs.doom.search import DoomSearchEnv, DoomSearchOptions

        return DoomSearchEnv, DoomSearchOptions
    if is_doom_config(env):
        from avrl.envs.doom.scenario import ScenarioEnv, ScenarioOptions, find_config

        return partial(ScenarioEnv, find_config(env)), ScenarioOptions
    return None


def build_path(env: str) -> str | None:
    """What ML-Agents takes as `file_name`: a path, or None for the Editor."""
    import shutil

    from mlagents_envs.env_utils import validate_environment_path

    if env == EDITOR:
        return None
    path = env if validate_environment_path(env) else shutil.which(env)
    if path is None:
        raise UsageError(f"There is no environment {env}. Give rooms, doom, a ViZDoom .cfg, a Unity build or editor.")
    return path


def make(
    env: str | os.PathLike[str],
    num_agents: int = 16,
    seed: int = 0,
    *,
    side_channels: Sequence[SideChannel] = (),
    **options: Any,
) -> BaseEnv:
    """Makes `rooms`, `doom`, a ViZDoom `.cfg` file, a Unity build or `editor` into ML-Agents' low-level API.

    Our environments' options are in docs/environments.md. For Unity, `num_agents` is sent as the number of training
    areas and the options are `UnityEnvironment`'s.
    """
    env = os.fspath(env)
    if found := in_process(env):
        env_class, options_class = found
        return env_class(options_class.from_mapping(options), num_agents, seed, side_channels)

    from avrl.envs.unity import LocalUnityEnvironment

    channels = list(side_channels)
    return LocalUnityEnvironment(build_path(env), seed=seed, num_areas=num_agents, side_channels=channels, **options)


def make_vector(env: str | os.PathLike[str], num_agents: int = 16, seed: int = 0, **options: Any) -> VectorEnv:
    """Makes `rooms`, `doom` or a ViZDoom `.cfg` file into a Gymnasium vector environment."""
    from avrl.envs.gymnasium_view import VectorView

    if not in_process(os.fspath(env)):
        raise UsageError(f"There is no Gymnasium view of {env}. Give rooms, doom or a ViZDoom .cfg.")
    return VectorView(make(env, num_agents, seed, **options))
