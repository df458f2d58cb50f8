"""Declares a trainer's setting: its default, its help and its range, in one place."""

import math
from collections.abc import Sequence
from typing import Any

import attr

from avrl.errors import UsageError

POSITIVE = (1e-30, math.inf)
AT_LEAST_0 = (0, math.inf)
AT_LEAST_1 = (1, math.inf)
FRACTION = (0, 1)


def setting(default: Any, help: str, *, within: tuple[float, float] | None = None, choices: Sequence[str] = ()) -> Any:
    """A field of an attrs class, which is what ML-Agents reads `hyperparameters` into. A list's range is its items'."""

    def check(_: object, field: attr.Attribute, value: Any) -> None:
        if choices and value not in choices:
            raise UsageError(f"The setting {field.name} is one of {', '.join(choices)}; it cannot be {value}.")
        if within and not all(within[0] <= item <= within[1] for item in (value if type(value) is list else [value])):
            low, high = within
            wanted = "above 0" if within == POSITIVE else f"at least {low}" if high == math.inf else f"{low} to {high}"
            raise UsageError(f"The setting {field.name} is {wanted}; it cannot be {value}.")

    fresh = attr.Factory(type(default)) if isinstance(default, list | dict) else default
    return attr.ib(default=fresh, validator=check, metadata={"help": help})
