"""Copies the parts of an image file that draw it, and no others. Nothing is decoded, so nothing is lost.

Each function raises ValueError for a file that breaks its format.
"""

import re
import struct
import zlib
from collections.abc import Iterator

from gradefiles.work.colour_profiles import MAX_PROFILE_BYTES, bare_profile
from gradefiles.work.limits import MAX_IMAGE_SEGMENTS, MAX_JPEG_SCANS
from mechanisms.errors import InputError

_JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
_JPEG_DRAWING = {*range(0xC0, 0xD0), 0xDB, 0xDC, 0xDD}
_JPEG_PROFILE = b"ICC_PROFILE\0"
_PNG_DRAWING = frozenset(b"IHDR PLTE IDAT IEND tRNS gAMA cHRM sRGB cICP sBIT pHYs acTL fcTL fdAT".split())
_WEBP_DRAWING = {b"VP8 ", b"VP8L", b"ALPH", b"ANIM", b"ANMF"}
_JPEG_2000_DRAWING = {b"jP  ", b"ftyp", b"rreq", b"jp2h", b"jp2c", b"jpch", b"jplh"}
_EMF_COMMENT, _EMF_END = 70, 14


def _segments() -> Iterator[int]:
    yield from range(MAX_IMAGE_SEGMENTS)
    raise InputError(
        f"An image has more than the limit of {MAX_IMAGE_SEGMENTS:,} segments. Save it again as PNG or JPEG."
    )


def _take(data: bytes, start: int, size: int) -> bytes:
    if size < 0 or start + size > len(data):
        raise ValueError("The image ends early.")
    return data[start : start + size]


def _jpeg_segment(marker: int, body: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body


def strip_jpeg(data: bytes, exif: bytes = b"") -> bytes:
    """`exif` takes the place of the file's own."""
    jfif, profile, kept = b"", [], []
    at = scans = 0
    for _ in _segments():
        found = _JPEG_MARKER.search(data, at)
        if not found or found[0] == b"\xff\xd9":
            break
        marker = found[0][1]
        body = _take(data, found.end() + 2, int.from_bytes(_take(data, found.end(), 2)) - 2)
        at = found.end() + 2 + len(body)
        if marker == 0xDA:
            scans += 1
            end = _JPEG_MARKER.search(data, at)
            at = end.start() if end else len(data)
            kept.append(data[found.start() : at])
        elif marker in _JPEG_DRAWING:
            kept.append(_jpeg_segment(marker, body))
        elif marker == 0xE0 and body.startswith(b"JFIF\0"):
            jfif = _jpeg_segment(marker, body[:12] + b"\0\0")  # Without its thumbnail.
        elif marker == 0xEE and body.startswith(b"Adobe"):
            kept.append(_jpeg_segment(marker, body[:12]))  # It says how the colours are coded.
        elif marker == 0xE2 and body.startswith(_JPEG_PROFILE):
            profile.append(body[14:])
    if not 0 < scans <= MAX_JPEG_SCANS:
        raise ValueError("The JPEG has no scan, or more than any encoder writes.")
    bare = bare_profile(b"".join(profile))
    pieces = [bare[start : start + 65_000] for start in range(0, len(bare), 65_000)]
    head = [b"\xff\xd8", jfif, _jpeg_segment(0xE1, exif) if exif else b""]
    for number, piece in enumerate(pieces, start=1):
        head.append(_jpeg_segment(0xE2, _JPEG_PROFILE + bytes([number, len(pieces)]) + piece))
    # A file that was cut short stays so, for the decoder to notice.
    return b"".join([*head, *kept, b"\xff\xd9" if found else b""])


def strip_png(data: bytes) -> bytes:
    kept, at, has_profile = [data[:8]], 8, False
    for _ in _segments():
        size, name = struct.unpack(">I4s", _take(data, at, 8))
        chunk = _take(data, at, size + 12)
        at += len(chunk)
        if name in _PNG_DRAWING:
            kept.append(chunk)
        elif name == b"iCCP" and not has_profile:
            has_profile = True
            packed = chunk[8:-4].partition(b"\0")[2][1:]
            if bare := bare_profile(zlib.decompressobj().decompress(packed, MAX_PROFILE_BYTES + 1)):
                body = b"iCCPicc\0\0" + zlib.compress(bare)
                kept.append((len(body) - 4).to_bytes(4) + body + zlib.crc32(body).to_bytes(4))
        if name == b"IEND":
            break
    return b"".join(kept)


def strip_gif(data: bytes) -> bytes:
    def palette(flags_at: int) -> int:
        flags = _take(data, flags_at, 1)[0]
        return 3 << (flags & 7) + 1 if flags & 0x80 else 0

    at = 13 + palette(10)
    kept = [data[:at]]
    budget = _segments()
    while (head := data[at : at + 2]) and head[:1] != b";":
        if head[:1] not in b",!":
            raise ValueError("The GIF has an unknown block.")
        start = at
        at += 11 + palette(at + 9) if head[:1] == b"," else 2
        while next(budget) >= 0 and (size := _take(data, at, 1)[0]):
            at += size + 1
        at += 1
        if head[:1] == b"," or head == b"!\xf9":
            kept.append(data[start:at])
        elif data.startswith(b"!\xff\x0bNETSCAPE2.0\x03\x01", start):  # How often it loops.
            kept.append(data[start : start + 18] + b"\0")
    return b"".join([*kept, b";"])


def strip_webp(data: bytes) -> bytes:
    data = _take(data, 0, 8 + int.from_bytes(data[4:8], "little"))
    chunks: list[tuple[bytes, bytes]] = []
    at, profile = 12, b""
    for _ in _segments():
        if at >= len(data):
            break
        name, size = struct.unpack("<4sI", _take(data, at, 8))
        body = _take(data, at + 8, size)
        at += 8 + size + size % 2
        if name in _WEBP_DRAWING or (name == b"VP8X" and not chunks):
            chunks.append((name, body))
        elif name == b"ICCP" and not profile:
            profile = bare_profile(body)
    if chunks and chunks[0][0] == b"VP8X":
        header = _take(chunks[0][1], 0, 10)
        flags = header[0] & 0x12 | (0x20 if profile else 0)  # Alpha and animation stay announced.
        chunks[:1] = [(b"VP8X", bytes([flags]) + header[1:]), *([(b"ICCP", profile)] if profile else [])]
    riff = b"".join(
        struct.pack("<4sI", name, len(body)) + body + bytes(len(body) % 2) for name, body in chunks
    )
    return struct.pack("<4sI4s", b"RIFF", len(riff) + 4, b"WEBP") + riff


def strip_jpeg_2000(data: bytes) -> bytes:
    if data.startswith(b"\xff\x4f"):  # A bare code stream has no boxes.
        return data
    kept, at = [], 0
    for _ in _segments():
        if at + 8 > len(data):
            break
        size, name = struct.unpack_from(">I4s", data, at)
        size = int.from_bytes(_take(data, at + 8, 8)) if size == 1 else size or len(data) - at
        if name in _JPEG_2000_DRAWING:
            kept.append(_take(data, at, size))
        at += max(size, 8)
    return b"".join(kept)


def strip_emf(data: bytes) -> bytes:
    """Blanks the title, and the comments in which programs keep a whole PDF of the picture."""
    kept, at = bytearray(data), 0
    length, start = struct.unpack("<II", _take(data, 60, 8))
    kept[start : start + 2 * length] = bytes(len(_take(data, start, 2 * length)))
    for _ in _segments():
        kind, size = struct.unpack("<II", _take(data, at, 8))
        record = _take(data, at, max(size, 8))
        if kind == _EMF_COMMENT and size > 12 and record[12:16] != b"EMF+":
            kept[at + 12 : at + size] = bytes(size - 12)
        at += len(record)
        if kind == _EMF_END:
            break
    return bytes(kept[:at])
