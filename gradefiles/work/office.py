"""DOCX, XLSX and PPTX files, rebuilt from the parts that the document reaches and that we can clean."""

import posixpath
import zipfile
import zlib
from collections import deque

from lxml import etree

from gradefiles.work.clean_file import CleanFile
from gradefiles.work.images import clean_embedded_image
from gradefiles.work.office_markup import clean_markup, document_text
from gradefiles.work.office_package import Package, not_office, serialised, write_package
from gradefiles.work.paths import is_web_link
from gradefiles.work.text import excerpt
from mechanisms.errors import InputError

_OFFICE = "application/vnd.openxmlformats-officedocument."
_EXTENSIONS = {
    f"{_OFFICE}wordprocessingml.document": ".docx",
    f"{_OFFICE}spreadsheetml.sheet": ".xlsx",
    f"{_OFFICE}presentationml.presentation": ".pptx",
}
# Relationships, by the last word of their type. Any other is cut, and what only it reached is left behind.
_MARKUP = frozenset(
    """officeDocument styles stylesWithEffects settings fontTable numbering theme themeOverride header footer
    footnotes endnotes comments commentsExtended glossaryDocument chart chartEx chartStyle chartColorStyle
    chartUserShapes diagramData diagramLayout diagramQuickStyle diagramColors diagramDrawing drawing
    vmlDrawing worksheet chartsheet sharedStrings calcChain table pivotTable pivotCacheDefinition
    pivotCacheRecords slicer slicerCache timeline timelineCache sheetMetadata externalLink ctrlProp
    rdRichValue rdRichValueStructure rdRichValueTypes rdArray richStyles rdSupportingPropertyBag
    rdSupportingPropertyBagStructure richValueRel FeaturePropertyBag queryTable connections
    slide slideLayout slideMaster notesSlide notesMaster handoutMaster presProps viewProps tableStyles
    commentAuthors authors webSettings""".split()  # noqa: SIM905
)
_LINKED_WORKBOOK = ("externalLinkPath", "xlPathMissing")
_REFUSED = {
    "aFChunk": "This document holds imported content that cannot be made anonymous. Save it again in Word.",
    **dict.fromkeys(
        ("audio", "video", "media"),
        "This file holds audio or video, which cannot be made anonymous. Remove it, or save the file as PDF.",
    ),
}


def clean_office(data: bytes) -> CleanFile:
    try:
        return _Copy(Package(data)).build()
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, etree.LxmlError, EOFError, KeyError, ValueError, RuntimeError):
        raise InputError("This Office file is damaged or incomplete. Save it again, or as PDF.") from None


def _kind(relationship: etree._Element) -> str:
    return relationship.get("Type", "").rpartition("/")[2]


def _relationships_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


class _Copy:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.parts: dict[str, tuple[bytes, str]] = {}
        self.new_names: dict[str, str | None] = {}
        self.waiting: deque[str] = deque()

    def build(self) -> CleanFile:
        self._copy_relationships("")
        main = self.waiting[0] if self.waiting else ""
        content_type = self.package.content_type(main).removesuffix(".main+xml")
        if content_type not in _EXTENSIONS:
            raise not_office()
        extension, text = _EXTENSIONS[content_type], ""
        while self.waiting:
            name = self.waiting.popleft()
            root = self.package.xml(name)
            clean_markup(root, self._copy_relationships(name))
            self.parts[name] = serialised(root), self.package.content_type(name)
            if name == main and extension == ".docx":
                text = excerpt(document_text(root))
        return CleanFile(write_package(self.parts), extension, content_type, "document", text=text)

    def _copy_relationships(self, part: str) -> set[str]:
        """Returns the ids of those that were cut."""
        name = _relationships_of(part)
        if name not in self.package:
            return set()
        root = self.package.xml(name)
        cut = set()
        for relationship in list(root):
            if target := self._new_target(relationship, posixpath.dirname(part)):
                relationship.set("Target", target)
            else:
                cut.add(relationship.get("Id", ""))
                root.remove(relationship)
        self.parts[name] = serialised(root), ""
        return cut

    def _new_target(self, relationship: etree._Element, folder: str) -> str | None:
        kind, target = _kind(relationship), relationship.get("Target", "")
        if kind == "hyperlink":
            return target if is_web_link(target) else None
        if relationship.get("TargetMode") == "External":
            # Formulas refer to a linked workbook by its number, so the link has to stay.
            return "linked.xlsx" if kind in _LINKED_WORKBOOK else None
        if kind in _REFUSED:
            raise InputError(_REFUSED[kind])
        name = posixpath.normpath(posixpath.join("/", folder, target))
        if name not in self.package:
            return None
        name = self.package.spelling(name)
        if name not in self.new_names:
            self.new_names[name] = self._copy_part(name, kind, folder)
        new_name = self.new_names[name]
        return new_name and posixpath.relpath(f"/{new_name}", f"/{folder}")

    def _copy_part(self, name: str, kind: str, folder: str) -> str | None:
        content_type = self.package.content_type(name)
        if kind in _MARKUP or content_type == "application/inkml+xml":
            self.waiting.append(name)
            return name
        if kind == "font":
            self.parts[name] = self.package.read(name), content_type
            return name
        if kind == "image" and (image := clean_embedded_image(self.package.read(name))):
            # Some programs name a picture after the file that it came from.
            extension = image[1].removeprefix("image/").removeprefix("x-")
            name = posixpath.join(folder.partition("/")[0], f"media/image{len(self.parts)}.{extension}")
            self.parts[name] = image
            return name
        return None
