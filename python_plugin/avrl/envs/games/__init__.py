"""The table of games."""

import os
from pathlib import Path
from typing import Any

from avrl.envs.games.game import Arguments, Game
from avrl.envs.games.gymnasium import GymnasiumGame
from avrl.envs.games.makers import name_of
from avrl.envs.games.own import Doom, OwnGame, Rooms, Scenario
from avrl.envs.games.unity import EDITOR, Player, Unity

__all__ = ["EDITOR", "Arguments", "Game", "OwnGame", "find_game"]

#: The first that knows a name takes it.
GAMES: tuple[type[Game], ...] = (Rooms, Doom, Scenario, GymnasiumGame, Player, Unity)


def find_game(env: Any, *changes: Arguments, folder: Path = Path()) -> Game:
    """`env` is a name, a path, or what makes a Gymnasium game. Relative paths start from `folder`."""
    name = os.fspath(env) if isinstance(env, str | os.PathLike) else name_of(env)
    game = next(game for kind in GAMES if (game := kind.named(name, folder)))
    return game.with_args(*changes, folder=folder)
