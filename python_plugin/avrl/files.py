"""Reads files as users save them, and writes them so that a crash or a full disk cannot leave one half done."""

import codecs
import os
import re
import shlex
import sys
import time
from contextlib import suppress
from pathlib import Path

_PATIENCE = 30  # seconds


def read_text(path: Path, errors: str = "strict") -> str:
    """UTF-8 with or without a byte order mark, or the UTF-16 that PowerShell writes. Lines end in a newline."""
    is_wide = path.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return path.read_text("utf-16" if is_wide else "utf-8-sig", errors)


def files_in(path: Path) -> list[Path]:
    """The file itself, or all below a folder."""
    return [file for file in [path, *sorted(path.rglob("*"))] if file.is_file()]


def write_atomically(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(path.name + ".part")
    try:
        with open(draft, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, path)
    except OSError as error:
        raise OSError(error.errno, f"Cannot write {path}: {error.strerror}. What was saved before is intact.") from None
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    """Windows will not replace a file while anything reads it, such as a test, Unity or a virus scanner."""
    deadline = time.monotonic() + (_PATIENCE if sys.platform == "win32" else 0)
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return os.replace(draft, path)
        time.sleep(0.05)
    os.replace(draft, path)


def quoted(path: Path) -> str:
    """As this system's shell takes it."""
    if sys.platform == "win32":
        return str(path) if re.fullmatch(r"[\w.:\\/-]+", str(path)) else f'"{path}"'
    return shlex.quote(str(path))
