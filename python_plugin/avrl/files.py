"""Reads files as users save them, and writes them so that a crash or a full disk cannot leave one half done."""

import codecs
import os
import shlex
import subprocess
import sys
from pathlib import Path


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
        os.replace(draft, path)
    except OSError as error:
        raise OSError(error.errno, f"Cannot write {path}: {error.strerror}. What was saved before is intact.") from None
    finally:
        draft.unlink(missing_ok=True)


def quoted(path: Path) -> str:
    """As this system's shell takes it."""
    return subprocess.list2cmdline([path]) if sys.platform == "win32" else shlex.quote(str(path))
