"""Draws one frame of a recording: the agent's view, its path from above, and the level at each ear."""

from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from avrl.audio.format import QUIETEST_DB, decibels
from avrl.envs.scoring import Scene

_PANEL = 336
_MARGIN, _METER = 16, 24
_BACKGROUND, _TEXT, _FLOOR, _WALL = "#14171c", "#e8eaed", "#262b33", "#8b94a3"
_TARGET, _DISTRACTOR, _PATH, _EAR = "#2ecc40", "#b0553c", "#ffd23f", "#4cc3ff"


class Moment(NamedTuple):
    view: np.ndarray  # uint8 [height, width, 3]
    scene: Scene | None
    path: list[np.ndarray]  # so far
    levels: np.ndarray  # RMS at each ear
    caption: str


def draw(moment: Moment) -> Image.Image:
    """A small view is enlarged, and any other keeps its own size."""
    view = Image.fromarray(moment.view)
    if max(view.size) < _PANEL:
        view = ImageOps.pad(view, (_PANEL, _PANEL), Image.Resampling.NEAREST, _BACKGROUND)
    (width, height), top = view.size, 2 * _MARGIN + 8
    right = _MARGIN + 2 * _METER + width + 16
    size = right + (_PANEL + 2 * _MARGIN) * bool(moment.scene) + _MARGIN, max(height, _PANEL) + 2 * top
    frame = Image.new("RGB", (size[0] + -size[0] % 16, size[1] + -size[1] % 16), _BACKGROUND)  # as encoders want it
    pen, foot = ImageDraw.Draw(frame), top + height + 20
    pen.text((_MARGIN, _MARGIN - 4), moment.caption, _TEXT, _font())
    frame.paste(view, (_MARGIN + _METER + 8, top))
    for x, name, level in zip((_MARGIN, right - _METER), "LR", decibels(moment.levels), strict=True):
        pen.rectangle((x, top, x + _METER, top + height), _FLOOR)
        pen.rectangle((x, top + height * min(max(level / QUIETEST_DB, 0), 1), x + _METER, top + height), _EAR)
        pen.text((x + _METER / 2, foot), name, _TEXT, _font(), anchor="mm")
    readings = "{:.0f} dB left, {:.0f} dB right".format(*decibels(moment.levels)) if moment.levels.any() else "silence"
    pen.text(((_MARGIN + right) / 2, foot), readings, _TEXT, _font(), anchor="mm")
    if moment.scene:
        frame.paste(_map(moment.scene, moment.path), (right + 2 * _MARGIN, top))
        middle = right + 2 * _MARGIN + _PANEL / 2
        pen.text((middle, top + _PANEL + 20), "The agent never sees this map", _WALL, _font(), anchor="mm")
    return frame


def _map(scene: Scene, path: list[np.ndarray]) -> Image.Image:
    grid = ImageOps.colorize(Image.fromarray(scene.walls).convert("L"), _FLOOR, _WALL)
    image = ImageOps.contain(grid, (_PANEL, _PANEL), Image.Resampling.NEAREST)
    pen, cell = ImageDraw.Draw(image), image.width / grid.width
    half = max(cell / 2, 3)
    for index, place in enumerate(scene.cubes * cell):
        pen.rectangle((*(place - half), *(place + half)), _DISTRACTOR if index else _TARGET)
    pen.line((np.array(path) * cell).ravel().tolist(), _PATH, width=2)
    pen.ellipse((*(scene.place * cell - 5), *(scene.place * cell + 5)), _PATH)
    return image


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(18)
