"""PDF files. Only what the catalogue still reaches is written again, so old revisions stay behind."""

import io
import zlib
from typing import Any

import pikepdf
from pikepdf import Array, Name, Pdf, Stream

from gradefiles.work.clean_file import CleanFile
from gradefiles.work.colour_profiles import bare_profile
from gradefiles.work.image_segments import strip_jpeg, strip_jpeg_2000
from gradefiles.work.images import reading_image
from gradefiles.work.limits import MAX_PAGES, MAX_PDF_OBJECTS, MAX_PDF_UNPACKED_BYTES, check_pixels
from gradefiles.work.pdf_objects import clean_objects
from mechanisms.errors import InputError

_DAMAGED = "This PDF is damaged or incomplete. Export it again from the program that made it."
_STRIPPERS = {"/DCTDecode": strip_jpeg, "/DCT": strip_jpeg, "/JPXDecode": strip_jpeg_2000}
_FAX_FILTERS = {"/CCITTFaxDecode", "/CCF", "/JBIG2Decode"}
_STEP = 1 << 22


def clean_pdf(data: bytes) -> CleanFile:
    # qpdf would mend a file that was cut short, and say nothing of the pages that it lost.
    if data.rfind(b"%%EOF") <= data.rfind(b"endobj"):
        raise InputError(_DAMAGED)
    saved = io.BytesIO()
    try:
        with Pdf.open(io.BytesIO(data)) as pdf:
            pages = _check_size(pdf)
            room = MAX_PDF_UNPACKED_BYTES
            for stream in clean_objects(pdf):
                room -= _clean_stream(pdf, stream, room)
                if room < 0:
                    raise InputError(
                        f"This PDF unpacks to more than the limit of {MAX_PDF_UNPACKED_BYTES // 10**6} MB. "
                        "Export it with smaller images."
                    )
            pdf.save(
                saved,
                fix_metadata_version=False,
                stream_decode_level=pikepdf.StreamDecodeLevel.none,
                deterministic_id=True,
            )
    except pikepdf.PasswordError:
        raise InputError("This PDF has a password. Export it again without one.") from None
    except InputError:
        raise
    except (pikepdf.PdfError, zlib.error, RuntimeError, ValueError, TypeError):
        raise InputError(_DAMAGED) from None
    return CleanFile(saved.getvalue(), ".pdf", "application/pdf", "pdf", pages=pages)


def _check_size(pdf: Pdf) -> int:
    pages = len(pdf.pages)
    if not pages:
        raise InputError(_DAMAGED)
    if pages > MAX_PAGES:
        raise InputError(f"This PDF has more than the limit of {MAX_PAGES:,} pages. Leave some out.")
    if len(pdf.objects) > MAX_PDF_OBJECTS:
        raise InputError(
            f"This PDF has more than the limit of {MAX_PDF_OBJECTS:,} objects. Print it to a new PDF."
        )
    if pdf.Root.get("/NeedsRendering") or "/Collection" in pdf.Root:
        raise InputError("This PDF is a portfolio or a dynamic form. Print it to an ordinary PDF.")
    return pages


def _listed(value: pikepdf.Object | None) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, Array) else [value]


def _clean_stream(pdf: Pdf, stream: pikepdf.Object, room: int) -> int:
    """Strips an image or a colour profile. Returns the unpacked size, counted no further than `room`."""
    filters = _listed(stream.get("/Filter"))
    last = str(filters[-1]) if filters else ""
    if stream.get("/Subtype") == Name.Image:
        check_pixels(int(stream.get("/Width", 0)), int(stream.get("/Height", 0)))
    if last in _STRIPPERS or last in _FAX_FILTERS:
        parameters = _listed(stream.get("/DecodeParms"))
        image = stream.read_raw_bytes()
        if outer := filters[:-1]:
            wrapped = Stream(pdf, image, Filter=Array(outer), DecodeParms=Array(parameters[:-1]))
            image = wrapped.read_bytes(pikepdf.StreamDecodeLevel.specialized)
        if last in _STRIPPERS:
            with reading_image():
                bare = _STRIPPERS[last](image)
            stream.write(bare, filter=filters[-1], decode_parms=parameters[-1] if parameters else None)
        return len(image)
    if last == "/FlateDecode" and len(filters) == 1:
        size = _inflated_size(stream.read_raw_bytes(), room)
    else:
        size = len(memoryview(stream.get_stream_buffer(pikepdf.StreamDecodeLevel.specialized)))
    if size <= room and "/N" in stream and (profile := bare_profile(stream.read_bytes())):
        stream.write(profile)
    return size


def _inflated_size(packed: bytes, room: int) -> int:
    # Without the header, zlib does not ask for the checksum, which many writers get wrong.
    inflater, size, packed = zlib.decompressobj(-zlib.MAX_WBITS), 0, packed[2:]
    while size <= room and not inflater.eof and (step := len(inflater.decompress(packed, _STEP))):
        size += step
        packed = inflater.unconsumed_tail
    return size
