"""Declares a setting or a game's option once, and checks users' values against it, finding every fault in one pass."""

import enum
import math
import typing
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import attr

from avrl.errors import UsageError
from avrl.names import suggestion

POSITIVE = (1e-30, math.inf)
AT_LEAST_0 = (0, math.inf)
AT_LEAST_1 = (1, math.inf)
FRACTION = (0, 1)
SEEDS = (0, 2**30 - 1)

Owner = typing.TypeVar("Owner")
FAULTY = object()
_TRUTHS = dict.fromkeys(["true", "yes", "on", "1"], True) | dict.fromkeys(["false", "no", "off", "0"], False)
_WORDS = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}


def setting(
    default: Any,
    help: str,
    *,
    within: tuple[float, float] | None = None,
    choices: Sequence[Any] = (),
    per_episode: bool = False,
    is_path: bool = False,
) -> Any:
    """A field of an attrs class. A list's range is its items'.

    A game's option that is `per_episode` is an environment parameter too, and one that `is_path` may name a file.
    """

    def check(_: object, field: attr.Attribute, value: Any) -> None:
        if problem := misfit(value, field.metadata):
            raise UsageError(f"The setting {field.name} {problem}")

    fresh = attr.Factory(default.copy) if isinstance(default, list | dict) else default
    facts = {"help": help, "within": within, "choices": choices, "per_episode": per_episode, "is_path": is_path}
    return attr.ib(default=fresh, validator=check, metadata=facts)


def section(kinds: Mapping[str, Any]) -> type:
    """A class to check against, whose fields have only these types."""
    return attr.make_class("Section", {name: attr.ib(type=kind) for name, kind in kinds.items()})


def misfit(value: Any, limits: Mapping[str, Any]) -> str | None:
    """How the value breaks its `within` or `choices`, as the end of a sentence."""
    within, choices = limits.get("within"), limits.get("choices")
    for item in value if type(value) is list else [value]:
        if choices and item not in choices:
            return f"cannot be {item}. {suggestion(item, map(str, choices))}"
        if within and item is not None and not within[0] <= item <= within[1]:
            low, high = within
            wanted = "above 0" if within == POSITIVE else f"at least {low}" if high == math.inf else f"{low} to {high}"
            return f"is {wanted}; it cannot be {value}."
    return None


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

    def require(self) -> None:
        """For values that come from no file."""
        if self.faults:
            raise UsageError("\n".join(dict.fromkeys(self.faults)))

    def field_type(self, owner: type, field: attr.Attribute, siblings: Mapping) -> Any:
        return field.type

    def limits(self, owner: type, field: attr.Attribute, value: Any) -> Mapping[str, Any]:
        """As `setting` records them."""
        return field.metadata

    def conform(self, value: Any, kind: Any, path: str) -> Any:
        origin, parts = typing.get_origin(kind), typing.get_args(kind)
        if kind is Any:
            return value
        if type(None) in parts:
            return None if value is None else self.conform(value, parts[0], path)
        if origin is list:
            if not isinstance(value, list | tuple):
                return self.fault(path, f"this is a list, such as [a, b]; it cannot be {_shown(value)}.")
            items = [self.conform(item, parts[0], path) for item in value]
            return FAULTY if any(item is FAULTY for item in items) else items
        if origin is not dict and not attr.has(kind):
            return self._scalar(value, kind, path)
        if not isinstance(value := {} if value is None else value, Mapping):
            return self.fault(path, f"this takes indented lines of name: value; it cannot be {_shown(value)}.")
        entries = self._entries(value, parts, path) if origin else self._fields(value, kind, path)
        return {key: item for key, item in entries if key is not FAULTY and item is not FAULTY}

    def _entries(self, values: Mapping, kinds: tuple, path: str) -> Iterator[tuple]:
        for key, item in values.items():
            yield self.conform(key, kinds[0], path), self.conform(item, kinds[1], _below(path, key))

    def _fields(self, values: Mapping, owner: type, path: str) -> Iterator[tuple]:
        fields = attr.fields_dict(owner)
        for name, item in values.items():
            below = _below(path, name)
            if name not in fields:
                self.fault(below, f"there is no such setting. {suggestion(name, fields)}")
                continue
            limits = self.limits(owner, fields[name], item)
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


def checked(owner: type[Owner], **values: Any) -> Owner:
    """For a function's arguments."""
    checker = Checker()
    values = checker.conform(values, owner, "")
    checker.require()
    return owner(**values)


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
