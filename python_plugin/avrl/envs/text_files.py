"""Reads the text files that users write."""

import codecs
from pathlib import Path


def read_text(path: Path, errors: str = "strict") -> str:
    """UTF-8 with or without a byte order mark, or the UTF-16 that PowerShell writes. Lines end in a newline."""
    is_wide = path.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return path.read_text("utf-16" if is_wide else "utf-8-sig", errors)
