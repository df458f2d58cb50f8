"""Reads a user's YAML against attrs classes, and finds every fault in one pass."""

import enum
import typing
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import attr
import yaml

from avrl.errors import UsageError
from avrl.files import read_text
from avrl.names import suggestion
from avrl.settings import misfit

FAULTY = object()
_MAX_BYTES = 1 << 20
_TRUTHS = {"true": True, "false": False, "1": True, "0": False}
_WORDS = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}


def read_yaml(path: Path) -> Any:
    if path.stat().st_size > _MAX_BYTES:
        raise UsageError(f"{path} is over 1 MiB, so it is no config. Give a YAML file.")
    try:
        return yaml.safe_load(read_text(path).replace("\N{NO-BREAK SPACE}", " "))  # as pasted from a web page
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", None) or error
        line = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise UsageError(f"{path}{line}: {problem}. Correct the YAML there; it indents with spaces.") from None


class Checker:
    """`conform` returns a value as its type wants it: `1e5` as a whole number, `Linear` as `linear`.

    What is faulty is noted and left out, so that later checks can still run on the rest.
    """

    def __init__(self) -> None:
        self.faults: list[str] = []

    def fault(self, path: str, problem: str) -> object:
        self.faults.append(f"{path}: {problem}" if path else problem)
        return FAULTY

    @contextmanager
    def noting(self, path: str = "") -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            for line in str(error).splitlines():
                self.fault(path, line)

    def finish(self, source: object) -> None:
        if faults := list(dict.fromkeys(self.faults)):
            raise UsageError("\n  ".join([f"Cannot start with {source}:", *faults]))

    def field_type(self, owner: type, field: attr.Attribute, siblings: Mapping) -> Any:
        return field.type

    def limits(self, owner: type, field: attr.Attribute) -> Mapping[str, Any]:
        """As `setting` records them."""
        return field.metadata

    def conform(self, value: Any, kind: Any, path: str) -> Any:
        origin, parts = typing.get_origin(kind), typing.get_args(kind)
        if kind is Any:
            return value
        if type(None) in parts:
            return None if value is None else self.conform(value, parts[0], path)
        if origin is list:
            if not isinstance(value, list):
                return self.fault(path, f"this is a list, such as [a, b]; it cannot be {_shown(value)}.")
            items = [self.conform(item, parts[0], path) for item in value]
            return FAULTY if any(item is FAULTY for item in items) else items
        if origin is not dict and not attr.has(kind):
            return self._scalar(value, kind, path)
        if not isinstance(value := {} if value is None else value, dict):
            return self.fault(path, f"this takes indented lines of name: value; it cannot be {_shown(value)}.")
        entries = self._entries(value, parts, path) if origin else self._fields(value, kind, path)
        return {key: item for key, item in entries if key is not FAULTY and item is not FAULTY}

    def _entries(self, values: dict, kinds: tuple, path: str) -> Iterator[tuple]:
        for key, item in values.items():
            yield self.conform(key, kinds[0], path), self.conform(item, kinds[1], _below(path, key))

    def _fields(self, values: dict, owner: type, path: str) -> Iterator[tuple]:
        fields = attr.fields_dict(owner)
        for name, item in values.items():
            below = _below(path, name)
            if name not in fields:
                self.fault(below, f"there is no such setting. {suggestion(name, fields)}")
                continue
            limits = self.limits(owner, fields[name])
            item = self.conform(item, self.field_type(owner, fields[name], values), below)
            item = item.lower() if limits.get("choices") and isinstance(item, str) else item
            problem = item is not FAULTY and misfit(item, limits)
            yield name, self.fault(below, f"this {problem}") if problem else item

    def _scalar(self, value: Any, kind: Any, path: str) -> Any:
        if issubclass(kind, enum.Enum):
            choices = [member.value for member in kind]
            text = _shown(value).lower()
            return text if text in choices else self.fault(path, f"this {misfit(text, {'choices': choices})}")
        try:
            return _converted(value, kind)
        except (ValueError, KeyError, OverflowError):
            return self.fault(path, f"this is {_WORDS[kind]}; it cannot be {_shown(value)}.")


def _converted(value: Any, kind: type) -> Any:
    if value is None or isinstance(value, list | dict):
        raise ValueError
    if kind is bool:
        return _TRUTHS[str(value).lower()]
    if kind is str or type(value) is kind is int:
        return kind(value)
    number = float(str(value))
    if kind(number) != number:  # also true of NaN
        raise ValueError
    return kind(number)


def _shown(value: Any) -> str:
    return {list: "a list", dict: "a mapping", type(None): "empty"}.get(type(value)) or str(value)


def _below(path: str, key: object) -> str:
    return f"{path}.{key}" if path else str(key)
