"""How much a submitted file may hold."""

from mechanisms.errors import InputError

MAX_FILE_BYTES = 25_000_000
MAX_MEMORY_BYTES = 1_000_000_000
MAX_SECONDS = 15
MAX_TEXT_SHOWN = 200_000

MAX_PIXELS = 64_000_000
MAX_IMAGE_SEGMENTS = 200_000
MAX_JPEG_SCANS = 100

MAX_PAGES = 1_000
MAX_PDF_OBJECTS = 200_000
MAX_PDF_UNPACKED_BYTES = 500_000_000

MAX_ZIP_ENTRIES = 5_000
MAX_ZIP_UNPACKED_BYTES = 100_000_000
MAX_NODES = 2_000_000
"""The tags and attributes of an Office file, or the values of a notebook."""


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise too_many_pixels()


def too_many_pixels() -> InputError:
    return InputError(
        f"An image has more than the limit of {MAX_PIXELS // 10**6} megapixels. Scale it down and try again."
    )
