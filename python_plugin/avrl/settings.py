"""Declares a setting: its default, its help and its range, in one place."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import attr

from avrl.errors import UsageError
from avrl.names import suggestion

POSITIVE = (1e-30, math.inf)
AT_LEAST_0 = (0, math.inf)
AT_LEAST_1 = (1, math.inf)
FRACTION = (0, 1)


def setting(default: Any, help: str, *, within: tuple[float, float] | None = None, choices: Sequence[str] = ()) -> Any:
    """A field of an attrs class, which is what ML-Agents reads `hyperparameters` into. A list's range is its items'."""

    def check(_: object, field: attr.Attribute, value: Any) -> None:
        if problem := misfit(value, field.metadata):
            raise UsageError(f"The setting {field.name} {problem}")

    fresh = attr.Factory(default.copy) if isinstance(default, list | dict) else default
    return attr.ib(default=fresh, validator=check, metadata={"help": help, "within": within, "choices": choices})


def misfit(value: Any, limits: Mapping[str, Any]) -> str | None:
    """How the value breaks its `within` or `choices`, as the end of a sentence."""
    within, choices = limits.get("within"), limits.get("choices")
    for item in value if type(value) is list else [value]:
        if choices and item not in choices:
            return f"cannot be {item}. {suggestion(item, choices)}"
        if within and item is not None and not within[0] <= item <= within[1]:
            low, high = within
            wanted = "above 0" if within == POSITIVE else f"at least {low}" if high == math.inf else f"{low} to {high}"
            return f"is {wanted}; it cannot be {value}."
    return None
