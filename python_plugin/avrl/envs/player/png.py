"""PNGs without row filters: several times faster than Pillow's to write, and faster to read too."""

import struct
import zlib

import numpy as np

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_RGB = 2  # PNG's colour type


def encode_frames(frames: np.ndarray, compress: bool) -> list[bytes]:
    """Encodes uint8 [frames, channels, height, width] as Unity does: three channels to a PNG, one after another.

    Flat colours are always compressed, as that costs less than sending them. Other frames are only if `compress`.
    """
    compress = compress or _is_flat(frames[0])
    count, channels, height, width = frames.shape
    # Each row starts with a zero byte, which means "no filter".
    rows = np.zeros((count, -(-channels // 3), height, 1 + 3 * width), np.uint8)
    for channel in range(channels):
        rows[:, channel // 3, :, 1 + channel % 3 :: 3] = frames[:, channel]
    head = _SIGNATURE + _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, _RGB, 0, 0, 0))
    tail = _chunk(b"IEND", b"")
    level = zlib.Z_BEST_SPEED if compress else zlib.Z_NO_COMPRESSION
    return [b"".join(head + _chunk(b"IDAT", zlib.compress(image, level)) + tail for image in frame) for frame in rows]


def _is_flat(frame: np.ndarray) -> bool:
    return np.count_nonzero(frame[0, :, 1:] != frame[0, :, :-1]) < frame[0].size / 10


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))
