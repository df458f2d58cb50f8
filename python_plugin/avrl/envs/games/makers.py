"""Names a Gymnasium game and its keywords in text that a run can store, and finds the game again by that name."""

import ast
import inspect
import os
import secrets
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from avrl.errors import UsageError
from avrl.imports import import_named
from avrl.names import suggestion

#: Lambdas and the like, which no name can import. Their runs find them only in the process that trained them.
_UNNAMED: dict[str, Callable] = {}
_WORDS = {"true": True, "false": False, "null": None}


def name_of(maker: Any) -> str:
    if not callable(maker):
        raise UsageError(f"env cannot be {maker!r}. Give its class, or a function that makes one, as many are needed.")
    module, name = sys.modules.get(getattr(maker, "__module__", "")), getattr(maker, "__qualname__", "")
    if module and getattr(module, name, None) is maker:
        file = getattr(module, "__file__", None)
        is_script = file and not module.__package__ and module.__name__ != "__main__"
        return f"{file if is_script else module.__name__}:{name}"
    for known in (known for known, other in _UNNAMED.items() if other is maker):
        return known
    _UNNAMED[known := f"__python__:function_{secrets.token_hex(4)}"] = maker
    return known


def is_known_here(name: str) -> bool:
    return name in _UNNAMED


def is_from_a_script(name: str) -> bool:
    """Then no other program can import it."""
    return name.startswith(("__python__:", "__main__:"))


def find_maker(name: str) -> Callable | None:
    """None for an id that Gymnasium's registry knows."""
    import gymnasium

    if name in _UNNAMED:
        return _UNNAMED[name]
    module, _, own = name.rpartition(":")
    if module == "__python__":
        raise UsageError("This run's game was a function of another Python process. Name it with env=, or --env.")
    found = import_named(module, "env") if module else None
    if own.isidentifier() and hasattr(found, own):
        return getattr(found, own)
    if own.startswith("Vizdoom"):
        import_named("vizdoom.gymnasium_wrapper", "env")
    if own not in gymnasium.registry:
        near = suggestion(own, [*gymnasium.registry, *dir(found)])
        raise UsageError(f"There is no environment {name}. {near if near.startswith('Did') else 'Check its name.'}")
    return None


def make_one(name: str, maker: Callable | None, keywords: dict[str, Any], watched: bool) -> Any:
    import gymnasium

    rendered: dict[str, Any] = {"render_mode": "rgb_array"}
    try:
        if maker:
            takes = inspect.signature(maker).parameters
            has_mode = "render_mode" in takes or any(each.kind == each.VAR_KEYWORD for each in takes.values())
            game = maker(**keywords | (rendered if watched and has_mode else {}))
        else:
            find_maker(name)  # a worker process may have yet to register it
            spec = gymnasium.spec(name.rpartition(":")[2])
            game = gymnasium.make(spec, **keywords | (rendered if watched else {}))
    except (TypeError, gymnasium.error.Error) as error:
        raise UsageError(f"Cannot make {Path(name).name} with the keywords {keywords}: {error}") from error
    if not isinstance(game, gymnasium.Env):
        raise UsageError(f"{Path(name).name} makes a {type(game).__name__}, which is no gymnasium.Env.")
    return game


def read_value(text: str) -> Any:
    """A number, a truth or any other of Python's literals. The rest is text."""
    with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return float(text) if text in ("inf", "-inf") else ast.literal_eval(text)
    return _WORDS.get(text.lower(), text)


def write_value(name: str, value: Any) -> str:
    value = (
        os.fspath(value) if isinstance(value, os.PathLike) else value.item() if isinstance(value, np.generic) else value
    )
    for text in (str(value), repr(value)):
        if type(read := read_value(text)) is type(value) and read == value:
            return text
    raise UsageError(
        f"A run cannot store the keyword {name}={value!r}. Give plain values, or a function that makes the game as env."
    )
