"""Pictures of a PDF's pages, for browsers that cannot show a PDF inside a page."""

import io
from contextlib import closing

import pypdfium2

from mechanisms.errors import InputError

WIDTH = 1_200
MAX_HEIGHT = 12_000


def draw_page(pdf: bytes, number: int) -> bytes:
    try:
        with closing(pypdfium2.PdfDocument(pdf)) as document:
            if not 1 <= number <= len(document):
                raise InputError(f"This PDF has no page {number}.")
            document.init_forms()
            page = document[number - 1]
            width, height = page.get_size()
            # PDFium rounds sizes up.
            scale = min((WIDTH - 0.01) / width, (MAX_HEIGHT - 0.01) / height)
            picture = io.BytesIO()
            page.render(scale=scale, rev_byteorder=True).to_pil().save(picture, "JPEG", quality=85)
            return picture.getvalue()
    except pypdfium2.PdfiumError:
        raise InputError(f"Page {number} of this PDF is damaged. Export the PDF again.") from None
