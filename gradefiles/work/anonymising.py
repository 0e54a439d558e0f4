"""Tells a file's type from its content, and hands it to the cleaner of that type."""

from pathlib import PurePath

from gradefiles.work.clean_file import CleanFile
from gradefiles.work.confinement import confined
from gradefiles.work.images import clean_image, image_format
from gradefiles.work.limits import MAX_FILE_BYTES
from gradefiles.work.office import clean_office
from gradefiles.work.pdf import clean_pdf
from gradefiles.work.pdf_pages import draw_page
from gradefiles.work.text import TEXT_EXTENSIONS, clean_text
from gradefiles.workbook import OLD_OR_ENCRYPTED, ZIP
from mechanisms.errors import InputError

_BINARY_EXTENSIONS = (".pdf", ".docx", ".xlsx", ".pptx", ".png", ".jpg", ".jpeg", ".gif", ".webp")
ACCEPTED: tuple[str, ...] = (*_BINARY_EXTENSIONS, *TEXT_EXTENSIONS)


def anonymise(data: bytes, file_name: str) -> CleanFile:
    """The reviewers' copy of a file. Raises InputError, with the remedy, for one that cannot be cleaned."""
    extension = PurePath(file_name.strip()).suffix.lower()
    if not data:
        raise InputError("This file is empty. Check that it was saved, and upload it again.")
    if len(data) > MAX_FILE_BYTES:
        raise InputError(
            f"This file is larger than the limit of {MAX_FILE_BYTES // 10**6} MB. "
            "Compress its images, or split it into several files."
        )
    if image_format(data):
        return confined(clean_image, data)
    if data.startswith(ZIP):
        return confined(clean_office, data)
    if data.startswith(b"%PDF-") or (extension == ".pdf" and b"%PDF-" in data[:1024]):
        return confined(clean_pdf, data)
    if data.startswith(OLD_OR_ENCRYPTED):
        raise InputError(
            "This Office file has a password, or is in an old format (DOC, XLS, PPT). "
            "Save it without a password as DOCX, XLSX, PPTX or PDF."
        )
    if data[4:8] == b"ftyp":
        raise InputError("HEIC and AVIF photos and videos cannot be made anonymous. Upload a JPEG or PNG.")
    if extension in _BINARY_EXTENSIONS:
        raise InputError(
            f"This file is named {extension}, but it is damaged or of another type. "
            "Export it again from the program that made it."
        )
    if extension not in TEXT_EXTENSIONS or data.startswith((rb"{\rtf", b"%!PS")):
        raise InputError(
            "Files of this type cannot be made anonymous. Upload a PDF, DOCX, XLSX, PPTX, PNG, JPEG, GIF "
            "or WebP file. If it is plain text or source code, add .txt to its name."
        )
    return confined(clean_text, data, extension)


def render_page(pdf: bytes, number: int) -> bytes:
    """A page, counted from 1, as a JPEG. Safe to call from several threads."""
    return confined(draw_page, pdf, number)
