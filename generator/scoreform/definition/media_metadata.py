"""Pictures without their metadata, which may say who took them, and where.

The pixels are copied as they are. Encoding them again would lose quality, and would make the
fingerprint depend on a library's version. A damaged file raises `ValueError`.
"""

import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress

_EXIF = b"Exif\0\0"
_ORIENTATION, _SHORT = 0x0112, 3

_MARKER = re.compile(rb"\xff([^\x00\xd0-\xd7\xff])")
_END, _SCAN, _APP1 = 0xD9, 0xDA, 0xE1
_NOTES = {*range(0xE0, 0xF0), 0xFE}
_ABOUT_COLOURS = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe")

_DRAWN_CHUNKS = b"IHDR PLTE IDAT IEND tRNS gAMA cHRM sRGB iCCP cICP sBIT bKGD pHYs acTL fcTL fdAT"


def bare_jpeg(content: bytes) -> bytes:
    """What follows the picture's end goes too: phones put a second picture or a video there."""
    return b"".join([b"\xff\xd8", *_jpeg_segments(content), b"\xff\xd9"])


def _jpeg_segments(content: bytes) -> Iterator[bytes]:
    end = 2
    while marker := _MARKER.search(content, end):
        kind, start = marker[1][0], marker.end()
        if kind == _END:
            return
        end = start + int.from_bytes(content[start : start + 2])
        if kind == _SCAN and (after := _MARKER.search(content, end)):
            end = after.start()
        body = content[start + 2 : end]
        if kind not in _NOTES or body.startswith(_ABOUT_COLOURS):
            yield content[start - 2 : end]
        elif body.startswith(_EXIF) and (turn := _orientation(body.removeprefix(_EXIF))):
            yield struct.pack(">BBH", 0xFF, _APP1, len(_EXIF + turn) + 2) + _EXIF + turn
    raise ValueError("The picture has no end.")


def bare_png(content: bytes) -> bytes:
    kept, start = [content[:8]], 8
    while (end := start + 12 + int.from_bytes(content[start : start + 4])) <= len(content):
        kind = content[start + 4 : start + 8]
        if kind in _DRAWN_CHUNKS.split():
            kept.append(content[start:end])
        elif kind == b"eXIf" and (turn := _orientation(content[start + 8 : end - 4])):
            kept += len(turn).to_bytes(4), kind, turn, zlib.crc32(kind + turn).to_bytes(4)
        if kind == b"IEND":
            return b"".join(kept)
        start = end
    raise ValueError("The picture has no end.")


def _orientation(exif: bytes) -> bytes:
    """EXIF data that says only which way is up. Empty if the picture is stored upright."""
    order = "<" if exif.startswith(b"II") else ">"
    with suppress(struct.error):
        (table,) = struct.unpack_from(f"{order}I", exif, 4)
        (count,) = struct.unpack_from(f"{order}H", exif, table)
        for entry in range(table + 2, table + 2 + 12 * count, 12):
            tag, _, _, value = struct.unpack_from(f"{order}HHIH", exif, entry)
            if tag == _ORIENTATION and value > 1:
                return struct.pack(">2sHIHHHIH6x", b"MM", 42, 8, 1, tag, _SHORT, 1, value)
    return b""
