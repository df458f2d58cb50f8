"""Reads the names that users type, and says what a misspelt one might have been."""

import difflib
import re
from collections.abc import Iterable


def numbered(kind: str, name: str, default: int) -> int | None:
    """The number in `kind:NUMBER`, the default for a bare `kind`, and None for any other name."""
    match = re.fullmatch(rf"{kind}(?::([0-9]{{1,18}}))?", name)
    return match and int(match[1] or default)  # type: ignore[return-value]


def suggestion(wrong: object, names: Iterable[str]) -> str:
    """A sentence with the nearest right name, or with all of them if none is near."""
    by_lowercase = {name.lower(): name for name in names}
    if isinstance(wrong, str) and (near := difflib.get_close_matches(wrong.lower(), by_lowercase, n=1)):
        return f"Did you mean {by_lowercase[near[0]]}?"
    return f"Use one of: {', '.join(by_lowercase.values())}."
