"""The zip archive of a DOCX, XLSX or PPTX file, read within limits and written without dates or comments."""

import io
import zipfile
from urllib.parse import unquote

from lxml import etree

from gradefiles.work.limits import MAX_NODES, MAX_ZIP_ENTRIES, MAX_ZIP_UNPACKED_BYTES
from mechanisms.errors import InputError

CONTENT_TYPES = "[Content_Types].xml"
_TYPES = "http://schemas.openxmlformats.org/package/2006/content-types"


def _folded(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()


class Package:
    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        entries = self._archive.infolist()
        if len(entries) > MAX_ZIP_ENTRIES:
            raise InputError(
                f"This file has more than the limit of {MAX_ZIP_ENTRIES:,} parts. Save it as PDF."
            )
        if sum(entry.file_size for entry in entries) > MAX_ZIP_UNPACKED_BYTES:
            raise InputError(
                f"This file unpacks to more than the limit of {MAX_ZIP_UNPACKED_BYTES // 10**6} MB. "
                "Make it smaller, or save it as PDF."
            )
        if any(entry.flag_bits & 1 for entry in entries):
            raise InputError("This archive has a password. Upload its files one by one, without a password.")
        if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
            raise not_office()
        self._entries = {_folded(entry.filename): entry for entry in entries}
        self._nodes = 0
        if CONTENT_TYPES not in self:
            raise not_office()
        self._types = {
            _folded(each.get("PartName") or f".{each.get('Extension')}"): each.get("ContentType", "")
            for each in self.xml(CONTENT_TYPES)
        }

    def __contains__(self, name: str) -> bool:
        return _folded(name) in self._entries

    def spelling(self, name: str) -> str:
        """The one name of a part, however a relationship spells it."""
        return self._entries[_folded(name)].filename.replace("\\", "/").lstrip("/")

    def content_type(self, name: str) -> str:
        name = _folded(name)
        return self._types.get(name) or self._types.get("." + name.rpartition(".")[2], "")

    def read(self, name: str) -> bytes:
        entry = self._entries[_folded(name)]
        # With a size, no more is inflated than the archive declares.
        with self._archive.open(entry) as part:
            return part.read(entry.file_size + 1)

    def xml(self, name: str) -> etree._Element:
        data = self.read(name)
        self._nodes += data.count(b"<") - data.count(b"</") + data.count(b"=")
        if self._nodes > MAX_NODES:
            raise InputError(
                f"This file has more than the limit of {MAX_NODES:,} tags and attributes. "
                "Make it smaller, or save it as PDF or CSV."
            )
        # Excel leaves <br> open in its VML.
        lenient = name.lower().endswith(".vml")
        parser = etree.XMLParser(
            resolve_entities=False, remove_comments=True, remove_pis=True, recover=lenient
        )
        root = etree.fromstring(data, parser)
        if root is None or root.getroottree().docinfo.doctype:
            raise ValueError("A part of an Office file is XML without a DTD.")
        return root


def not_office() -> InputError:
    return InputError(
        "Archives, OpenDocument and iWork files, templates and files with macros cannot be made anonymous. "
        "Save the work as PDF, DOCX, XLSX or PPTX, or upload an archive's files one by one."
    )


def serialised(root: etree._Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def write_package(parts: dict[str, tuple[bytes, str]]) -> bytes:
    """`parts` maps each name to its bytes and content type."""
    types = etree.Element(f"{{{_TYPES}}}Types", nsmap={None: _TYPES})
    relationships = "application/vnd.openxmlformats-package.relationships+xml"
    etree.SubElement(types, f"{{{_TYPES}}}Default", Extension="rels", ContentType=relationships)
    etree.SubElement(types, f"{{{_TYPES}}}Default", Extension="xml", ContentType="application/xml")
    for name, (_, content_type) in parts.items():
        if content_type:
            etree.SubElement(types, f"{{{_TYPES}}}Override", PartName=f"/{name}", ContentType=content_type)
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        for name, (data, content_type) in {CONTENT_TYPES: (serialised(types), ""), **parts}.items():
            is_packed = content_type in ("image/jpeg", "image/png")
            method = zipfile.ZIP_STORED if is_packed else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), data, method, compresslevel=3)
    return saved.getvalue()
