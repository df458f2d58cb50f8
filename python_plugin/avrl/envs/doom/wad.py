"""Turns layouts into Doom maps, and clips into targets that play them."""

import itertools
import struct
from collections.abc import Iterator

import numpy as np

from avrl.errors import UsageError

CELL = 128  # map units
FULL_VOLUME_WITHIN = 96  # map units; beyond, the level falls as 1 / distance
MAX_FACES = 2**15 - 1  # the engine dies on a map with more lines

_TARGET_RADIUS = 8
# `summon` puts an actor this far ahead of the player, and this high.
_SUMMON_AHEAD, _SUMMON_UP = 2 * _TARGET_RADIUS + 16, 8
_TEXTURE_SCALE = 0.25  # finer textures turn into noise at 80x60
_HEIGHT = 128
_TARGET_WIDTH = 96
_GREEN = 114  # in Doom's palette

_ACTOR = """
actor Target{clip}
{{
  Radius {radius}
  Height {height}
  +NOBLOCKMAP
  +NOGRAVITY
  States
  {{
  Spawn:
    TRGT A -1 Bright NoDelay A_PlaySound("target/{clip}", CHAN_BODY, 1.0, true)
    Stop
  }}
}}
"""
_SECTOR = f"""
sector
{{
  heightceiling = {_HEIGHT}; lightlevel = 255;
  texturefloor = "FLAT1"; xscalefloor = {_TEXTURE_SCALE}; yscalefloor = {_TEXTURE_SCALE};
  textureceiling = "CEIL5_1"; xscaleceiling = {_TEXTURE_SCALE}; yscaleceiling = {_TEXTURE_SCALE};
}}
"""
_SIDE = f"""
sidedef {{ sector = 0; texturemiddle = "BROWN1"; scalex_mid = {_TEXTURE_SCALE}; scaley_mid = {_TEXTURE_SCALE}; }}
"""
_SOUND = """
target/{clip} S{clip}
$rolloff target/{clip} log {full_volume} 1
$pitchshift target/{clip} 0
"""


def to_map(walls: np.ndarray, place: np.ndarray | tuple[float, float]) -> tuple[int, int]:
    """A layout's (x, y) in map units: y points up the page, and the middle is 0 so that 16 bits hold any layout."""
    rows, columns = walls.shape
    return round((place[0] - columns / 2) * CELL), round((rows / 2 - place[1]) * CELL)


def to_cells(walls: np.ndarray, place: np.ndarray) -> np.ndarray:
    rows, columns = walls.shape
    return np.array([columns / 2 + place[0] / CELL, rows / 2 - place[1] / CELL])


def placing_commands(target: tuple[int, int], player: tuple[int, int], clip: int = 0) -> str:
    """Console commands for a newly loaded map, on which the player faces east."""
    return f"warp {target[0] - _SUMMON_AHEAD} {target[1]}; summon Target{clip}; warp {player[0]} {player[1]}"


def map_name(level: int) -> str:
    return f"MAP{level + 1:02}"


def build_wad(levels: list[np.ndarray], clips: list[np.ndarray], rate: int) -> bytes:
    """`levels` are grids of walls."""
    numbers = range(len(clips))
    lumps = [
        ("DECORATE", "".join(_ACTOR.format(clip=n, radius=_TARGET_RADIUS, height=_HEIGHT) for n in numbers).encode()),
        ("SNDINFO", "".join(_SOUND.format(clip=n, full_volume=FULL_VOLUME_WITHIN) for n in numbers).encode()),
        *((f"S{number}", _sound(clip, rate)) for number, clip in enumerate(clips)),
        ("S_START", b""),
        ("TRGTA0", _plain_sprite(_TARGET_WIDTH, _HEIGHT, _GREEN)),
        ("S_END", b""),
    ]
    for level, walls in enumerate(levels):
        lumps += [(map_name(level), b""), ("TEXTMAP", _text_map(walls).encode()), ("ENDMAP", b"")]
    names, contents = zip(*lumps, strict=True)
    *starts, end = itertools.accumulate(map(len, contents), initial=12)
    directory = [
        struct.pack("<II8s", start, len(data), name.encode())
        for start, name, data in zip(starts, names, contents, strict=True)
    ]
    return b"".join([struct.pack("<4sII", b"PWAD", len(lumps), end), *contents, *directory])


def wall_faces(walls: np.ndarray) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Each straight run of wall, from corner to corner, with the floor on its right as the page shows it."""
    for grid, transposed in ((walls, False), (walls.T, True)):
        for line, changes in enumerate(np.diff(grid.astype(int), axis=0), 1):
            start = 0
            for change, run in itertools.groupby(changes):
                stop = start + len(list(run))
                first, last = ((line, start), (line, stop)) if transposed else ((start, line), (stop, line))
                if change:
                    yield (first, last) if (change > 0) == transposed else (last, first)
                start = stop


def _text_map(walls: np.ndarray) -> str:
    """One sector in the Universal Doom Map Format. The engine builds its nodes as it loads."""
    faces = list(wall_faces(walls))
    if len(faces) > MAX_FACES:
        raise UsageError(
            f"A layout has {len(faces):,} straight stretches of wall, and a Doom map holds {MAX_FACES:,}. "
            "Use a smaller layout, or one with fewer pillars and corners."
        )
    corners = {corner: index for index, corner in enumerate(sorted(set(itertools.chain(*faces))))}
    start = to_map(walls, np.argwhere(~walls)[0, ::-1] + 0.5)
    blocks = [
        'namespace = "zdoom";',
        "thing {{ x = {}; y = {}; type = 1; }}".format(*start),
        _SECTOR,
        *("vertex {{ x = {}; y = {}; }}".format(*to_map(walls, corner)) for corner in corners),
    ]
    for side, (first, last) in enumerate(faces):
        blocks += [_SIDE, f"linedef {{ v1 = {corners[first]}; v2 = {corners[last]}; sidefront = {side}; }}"]
    return "\n".join(blocks)


def _sound(clip: np.ndarray, rate: int) -> bytes:
    """Doom's own DMX format, of 8 bits; the engine plays a WAV lump as silence."""
    return struct.pack("<HHI", 3, rate, len(clip)) + np.rint(clip * 127 + 128).astype(np.uint8).tobytes()


def _plain_sprite(width: int, height: int, colour: int) -> bytes:
    """A picture in Doom's format, standing on the floor, all of whose columns share one run of pixels."""
    header = struct.pack("<4h", width, height, width // 2, height - _SUMMON_UP)
    column = bytes([0, height, 0, *[colour] * height, 0, 255])
    return header + struct.pack("<I", len(header) + 4 * width) * width + column
