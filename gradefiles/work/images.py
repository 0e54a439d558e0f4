"""Images, alone or inside a document."""

import io
import re
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from PIL import ExifTags, Image, ImageOps

from gradefiles.work.clean_file import CleanFile
from gradefiles.work.image_segments import strip_emf, strip_gif, strip_jpeg, strip_png, strip_webp
from gradefiles.work.limits import check_pixels, too_many_pixels
from mechanisms.errors import InputError


class _Format(NamedTuple):
    signature: bytes
    extension: str
    strip: Callable[[bytes], bytes]
    saving: dict[str, Any]


_FORMATS = {
    "JPEG": _Format(rb"\xff\xd8\xff", ".jpg", strip_jpeg, {"quality": 92}),
    "PNG": _Format(rb"\x89PNG\r\n\x1a\n", ".png", strip_png, {"compress_level": 3}),
    "GIF": _Format(rb"GIF8[79]a", ".gif", strip_gif, {}),
    "WEBP": _Format(rb"RIFF....WEBP", ".webp", strip_webp, {"quality": 92, "method": 0}),
}
_WMF = (b"\xd7\xcd\xc6\x9a", b"\x01\x00\x09\x00")
_TIFF_OR_BMP = (b"II*\0", b"MM\0*", b"BM")


def image_format(data: bytes) -> str | None:
    return next((name for name, kind in _FORMATS.items() if re.match(kind.signature, data, re.DOTALL)), None)


@contextmanager
def reading_image() -> Iterator[None]:
    """Turns the many ways in which a broken image fails into one message."""
    try:
        yield
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise too_many_pixels() from None
    except (OSError, ValueError, SyntaxError, EOFError, struct.error, zlib.error):
        raise InputError("An image is damaged or incomplete. Save it again as PNG or JPEG.") from None


def clean_image(data: bytes) -> CleanFile:
    """An image on its own: upright, and proved to decode."""
    name = image_format(data)
    assert name
    kind = _FORMATS[name]
    with reading_image():
        stripped = kind.strip(data)
        image = _open(stripped, name)
        orientation = _orientation(data, name)
        if orientation > 1 and not getattr(image, "is_animated", False):
            image.getexif()[ExifTags.Base.Orientation] = orientation
            ImageOps.exif_transpose(image, in_place=True)
            stripped = kind.strip(_save(image, name))
        else:
            image.draft(None, (1, 1))
            image.load()
    return CleanFile(stripped, kind.extension, f"image/{name.lower()}", "image")


def clean_embedded_image(data: bytes) -> tuple[bytes, str] | None:
    """An image inside a document, and its content type. None if this is no image that we can clean."""
    with reading_image():
        if name := image_format(data):
            stripped = _FORMATS[name].strip(data)
            _open(stripped, name)
            if name == "JPEG" and (orientation := _orientation(data, name)) > 1:
                # Programs disagree on whether it applies inside a document, so each must still see it.
                exif = Image.Exif()
                exif[ExifTags.Base.Orientation] = orientation
                stripped = strip_jpeg(stripped, exif.tobytes())
            return stripped, f"image/{name.lower()}"
        if data.startswith(_TIFF_OR_BMP):
            image = _open(data, "TIFF", "BMP")
            if image.mode not in ("1", "L", "P", "RGB", "RGBA"):
                image = image.convert("RGBA")
                image.info.clear()
            return strip_png(_save(image, "PNG")), "image/png"
        if data[:4] == b"\1\0\0\0" and data[40:44] == b" EMF":
            return strip_emf(data), "image/x-emf"
    return (data, "image/x-wmf") if data.startswith(_WMF) else None


def _open(data: bytes, *formats: str) -> Image.Image:
    image = Image.open(io.BytesIO(data), formats=formats)
    check_pixels(*image.size)
    return image


def _orientation(data: bytes, name: str) -> int:
    try:
        # getexif() would decode a whole PNG, and would follow XMP, which browsers ignore.
        exif = Image.Exif()
        exif.load(_open(data, name).info.get("exif", b""))
        orientation = exif.get(ExifTags.Base.Orientation, 1)
    except (OSError, ValueError, SyntaxError, struct.error):
        return 1  # Broken metadata is no reason to refuse a sound picture.
    return int(orientation) if orientation in range(1, 9) else 1


def _save(image: Image.Image, name: str) -> bytes:
    saved = io.BytesIO()
    image.save(saved, name, icc_profile=image.info.get("icc_profile"), **_FORMATS[name].saving)
    return saved.getvalue()
