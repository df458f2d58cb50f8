"""Finds the shipped configs, and reads what a run's folder says about its environment."""

from pathlib import Path
from typing import NamedTuple

import yaml

from avrl.envs.registry import EDITOR, is_doom_config
from avrl.envs.text_files import read_text
from avrl.errors import UsageError

CONFIGURATION = "configuration.yaml"
_PACKAGE = Path(__file__).parents[1]


class Game(NamedTuple):
    env: str
    args: list[str]


def find_config(name: str) -> Path:
    """A file, or else the shipped config of that name."""
    installed = _PACKAGE / "trainer_configs"
    shipped = installed if installed.is_dir() else _PACKAGE.parents[1] / "trainer_configs"
    for path in (Path(name), shipped / name, shipped / f"{name}.yaml", shipped.parent / name):
        if path.is_file():
            return path
    names = ", ".join(sorted(path.relative_to(shipped).as_posix() for path in shipped.rglob("*.yaml")))
    raise UsageError(f"There is no config {name}. Give the path of one, or one of: {names}.")


def recorded_game(run: Path) -> Game:
    """Where a run was trained. Our players count as the environments that they serve."""
    if not (run / CONFIGURATION).is_file():
        raise UsageError(f"{run} has no {CONFIGURATION} to say where it was trained. Name the game with --env.")
    settings = yaml.safe_load(read_text(run / CONFIGURATION))["env_settings"]
    env, args = settings["env_path"] or EDITOR, settings["env_args"] or []
    if Path(env).stem == "avrl-rooms":
        return Game("rooms", args)
    if Path(env).stem == "avrl-doom":
        env = next(filter(is_doom_config, args), "doom")
        return Game(env, [arg for arg in args if arg != env])
    return Game(env, args)
