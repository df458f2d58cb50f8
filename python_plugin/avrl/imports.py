"""Finds a user's `module:Name`: among the installed packages, and then in the working folder."""

import importlib.util
import os
import pkgutil
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from avrl.errors import UsageError


def import_named(path: str, setting: str) -> Any:
    """`path` may also be a Python file's, which is imported with its folder on the path."""
    _look_in_working_folder()
    try:
        return _import_file(Path(path)) if path.endswith(".py") and os.path.isabs(path) else pkgutil.resolve_name(path)
    except Exception as error:  # importing runs the user's code
        raise UsageError(
            f"{setting}: cannot import {path} ({error!r}). Write module:Class, and install the module or "
            "run from its folder."
        ) from error


def _import_file(path: Path) -> ModuleType:
    name = path.stem
    while (known := sys.modules.get(name)) and getattr(known, "__file__", None) != str(path):
        name += "_"
    if known:
        return known
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    spec: Any = importlib.util.spec_from_file_location(name, path)
    sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(sys.modules[name])
    except BaseException:
        del sys.modules[name]
        raise
    return sys.modules[name]


def origin_of(path: str) -> str | None:
    """The file or folder that importing it would run. Nothing is imported."""
    _look_in_working_folder()
    top = re.split("[.:]", path)[0]
    if top in sys.modules:
        return getattr(sys.modules[top], "__file__", None) or _folder_of(sys.modules[top].__spec__)
    spec = importlib.util.find_spec(top) if top.isidentifier() else None
    return (spec.origin or _folder_of(spec)) if spec else None


def _folder_of(spec: Any) -> str | None:
    return next(iter((spec and spec.submodule_search_locations) or ()), None)


def _look_in_working_folder() -> None:
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
