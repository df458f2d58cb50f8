"""Remembers, outside any run, the programs and modules that this user has trained with. A run may name only those."""

import hashlib
import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from avrl.config.spec import RunSpec
from avrl.envs.games import Arguments, Game, find_game
from avrl.errors import UsageError
from avrl.imports import origin_of

_log = logging.getLogger(__name__)


def grant(spec: RunSpec) -> None:
    programs = [spec.game.program(), spec.game.native().program(), *map(_module, spec.encoders())]
    programs.append([spec.game.env, *spec.game.args()])
    with suppress(OSError):  # with nowhere to write, the user names them again
        for token in map(_token, filter(None, programs)):
            token.parent.mkdir(parents=True, exist_ok=True)
            token.touch()


def _was_trained_here(game: Game) -> bool:
    """Under this name and with these options, whatever the name leads to now."""
    return _token([game.env, *game.args()]).exists()


def is_trusted(game: Game) -> bool:
    return not (program := game.program()) or _token(program).exists()


def renamed(recorded: Game, env: Any, *changes: Arguments) -> Game:
    """The game that the user names, with a run's options too if they are that game's and safe to hand it."""
    named, native = find_game(env), recorded.native()
    if named.is_alias_of(recorded):
        kept = named.with_args((recorded if is_trusted(recorded) and named.env == recorded.env else native).args())
        if kept.native().program() == named.native().program() or _was_trained_here(recorded):
            return kept.with_args(*changes)
    if recorded.args() and not any(changes):
        _log.warning(f"The run's own game was {recorded}. Its options are left out; give any with --env-args.")
    return named.with_args(*changes)


def require_game(game: Game, run: Path) -> None:
    if not is_trusted(game):
        raise UsageError(
            f"{run} would start {' '.join([game.env, *game.args()])}, which you have not trained with here. "
            "If you trust it, name it with --env, and any options with --env-args."
        )


def require_encoders(spec: RunSpec, run: Path) -> None:
    for path in spec.encoders():
        if not _token(_module(path)).exists():
            raise UsageError(
                f"{run} would import {path}, which you have not trained with here. If you trust it, give a config "
                "of your own that names it, such as a copy of the run's configuration.yaml under another name."
            )


def _module(path: str) -> list[str | None]:
    return [path, origin_of(path)]


def _token(program: object) -> Path:
    return platformdirs.user_state_path("avrl") / "trusted" / hashlib.sha256(json.dumps(program).encode()).hexdigest()
