"""Lists the maps in a user's wad or pk3. The engine passes over a broken file, and hangs on a map that it lacks."""

import itertools
import re
import struct
import zipfile
from pathlib import Path, PurePosixPath

import numpy as np

from avrl.errors import UsageError

Lumps = dict[str, memoryview]

_MAP_LUMPS = {
    *("THINGS", "LINEDEFS", "SIDEDEFS", "VERTEXES", "SEGS", "SSECTORS", "NODES"),
    *("SECTORS", "REJECT", "BLOCKMAP", "BEHAVIOR", "TEXTMAP"),
}
_TEXT_PLAYER = re.compile(rb"\bthing\b[^{]*\{[^}]*\btype\s*=\s*1\s*;", re.IGNORECASE)


def maps_in(path: Path) -> dict[str, Lumps] | None:
    """By name, in capitals. None for a folder or a 7z archive, which only the engine reads."""
    if path.is_dir() or (data := path.read_bytes()).startswith(b"7z"):
        return None
    try:
        return _maps_in_zip(path) if data.startswith(b"PK") else _maps_in_wad(data)
    except (ValueError, struct.error, zipfile.BadZipFile):
        raise UsageError(f"{path} is not a wad or a pk3, or is cut short. Download or save it again.") from None


def has_player_start(lumps: Lumps) -> bool:
    """Whether the map has a thing of type 1."""
    if "TEXTMAP" in lumps:
        return bool(_TEXT_PLAYER.search(lumps["TEXTMAP"]))
    words, kind = (10, 5) if "BEHAVIOR" in lumps else (5, 3)  # of a thing, in Hexen's format and in Doom's
    return 1 in np.frombuffer(lumps["THINGS"], "<u2", len(lumps["THINGS"]) // 2)[kind::words]


def _maps_in_wad(data: bytes) -> dict[str, Lumps]:
    magic, count, start = struct.unpack_from("<4sII", data)
    if magic not in (b"IWAD", b"PWAD") or start + 16 * count > len(data):
        raise ValueError
    lumps = [
        (name.partition(b"\0")[0].decode("latin-1").upper(), memoryview(data)[offset : offset + size])
        for offset, size, name in struct.iter_unpack("<II8s", data[start : start + 16 * count])
    ]
    return {
        name: dict(itertools.takewhile(lambda lump: lump[0] in _MAP_LUMPS, lumps[index + 1 :]))
        for index, ((name, _), (following, _)) in enumerate(itertools.pairwise(lumps))
        if following in ("THINGS", "TEXTMAP")
    }


def _maps_in_zip(path: Path) -> dict[str, Lumps]:
    maps: dict[str, Lumps] = {}
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            member = PurePosixPath(name.upper())
            if member.match("MAPS/*.WAD") and len(member.parts) == 2:  # one map, which takes the file's name
                maps.update(zip([member.stem], _maps_in_wad(archive.read(name)).values(), strict=False))
            elif member.suffix == ".WAD" and len(member.parts) <= 2 and not member.name.startswith("."):
                maps |= _maps_in_wad(archive.read(name))
    return maps
