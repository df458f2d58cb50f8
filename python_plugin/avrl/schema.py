"""Reads a user's YAML against attrs classes, and finds every fault in one pass."""

from pathlib import Path
from typing import Any

import yaml

from avrl.errors import UsageError
from avrl.fields import Checker as Checker
from avrl.files import read_text

_MAX_BYTES = 1 << 20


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
