"""Cleans the XML of one part of an Office file. Names are matched in any namespace, so Strict files work."""

import re
from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element as Element

from gradefiles.work.paths import names_a_file

AUTHOR = "Author"


def _tags(names: str) -> list[str]:
    return [f"{{*}}{name}" for name in names.split()]


_REMOVED = _tags(
    "rsids rsid docVars docId mailMerge attachedTemplate writeProtection documentProtection dataBinding "
    "permStart permEnd saveThroughXslt signatureline smartTagPr absPath fileSharing revisionPtr "
    "customWorkbookViews customSheetViews protectedRanges webPublishItems alternateUrls modifyVerifier "
    "custDataLst oleObjects controls"
)
_REPLACED = {
    "author": AUTHOR,
    "initials": "A",
    "refreshedBy": AUTHOR,
    "userId": AUTHOR,
    "providerId": "None",
    "connection": "",
}
_DROPPED = {
    *("dateUtc", "gfxdata", "althref", "href", "src"),
    *("odcFile", "sourceFile", "url", "post", "editPage", "command", "localConnection", "refreshOnLoad"),
}
_LABELS = {"descr", "title", "alt", "tooltip"}
_PICTURES = _tags("docPr cNvPr")
_PEOPLE = _tags("cmAuthor author connection")
# Fields that fetch something, or hold a path or an account. Their last result stays, as ordinary text.
_REMOVED_FIELD = re.compile(
    r"\s*(INCLUDE|IMPORT|LINK\b|DDE|DATABASE|RD\b|ADDIN|EMBED|AUTHOR|LASTSAVEDBY|USER|FILENAME|TEMPLATE"
    r"|DOCPROPERTY|DOCVARIABLE|TITLE|SUBJECT|KEYWORDS|COMMENTS|INFO\b|CREATEDATE|SAVEDATE|CITATION|BIBLIOGRAPHY"
    r'|HYPERLINK\s+(?![\s"]*(https?:|mailto:|\\l)))',
    re.IGNORECASE,
)
_FETCHING_FORMULA = re.compile(r"\b(WEBSERVICE|IMAGE|RTD)\s*\(|\w\|", re.IGNORECASE)
_BYLINE = re.compile(r"^[^:\n]{1,80}:(?=\r?\n|$)")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_OTHER_WORKBOOK = re.compile(r"(?:(?<=')[^'\[]*)?\[[^\[\]]*\.xl\w{1,2}\]")


def clean_markup(root: Element, cut: set[str]) -> None:
    """`cut` holds the ids of the part's relationships that are gone."""
    etree.strip_elements(root, *_REMOVED, with_tail=False)
    _unlink_fields(root)
    _rename_people(root)
    references = []
    actions: dict[str, str] = {}
    for element in root.iter():
        for name in element.keys():  # noqa: SIM118
            action = actions.get(name) or actions.setdefault(name, _action(name))
            if action == "keep":
                continue
            if action == "drop" or (action == "label" and names_a_file(element.get(name))):
                del element.attrib[name]
            elif action == "reference" and element.get(name) in cut:
                references.append((element, name))
            elif action == "date" and element.get(name)[4:5] == "-":
                del element.attrib[name]
            elif action in _REPLACED:
                element.set(name, _REPLACED[action])
    for element, name in references:
        _remove_reference(element, name)
    for picture in root.iter(*_PICTURES):
        if names_a_file(picture.get("name", "")):
            picture.set("name", "Picture")
    for formula in list(root.iter("{*}f")):
        if _FETCHING_FORMULA.search(_QUOTED.sub("", formula.text or "")):
            _remove(formula)
        elif "[" in (formula.text or ""):
            formula.text = _OTHER_WORKBOOK.sub("", formula.text)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _action(attribute: str) -> str:
    name = _local(attribute)
    if "/relationships}" in attribute or name == "relid":
        return "reference"
    if name in _DROPPED or name.startswith("rsid"):
        return "drop"
    if name in _LABELS:
        return "label"
    return name if name in _REPLACED or name == "date" else "keep"


def _remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def _remove_reference(element: Element, attribute: str) -> None:
    tag = _local(element.tag)
    frame = next(element.iterancestors("{*}graphicFrame"), None)
    if (extension := next(element.iterancestors("{*}ext"), None)) is not None:
        _remove(extension)
    elif tag in ("blip", "imagedata", "fill", "hyperlink", "pageSetup", "worksheetSource"):
        del element.attrib[attribute]
    elif tag == "oleObj" and frame is not None and frame.getparent() is not None:
        # The picture of an embedded object takes its place on the slide.
        if (picture := frame.find(".//{*}pic")) is not None:
            frame.addnext(picture)
        _remove(frame)
    else:
        _remove(element)


def _rename_people(root: Element) -> None:
    for person in root.iter(*_PEOPLE):
        if person.get("name"):
            person.set("name", AUTHOR + person.get("id", ""))
        elif person.text:
            person.text = AUTHOR
    # Excel starts each note with a line that names its author.
    for note in root.iterfind("{*}commentList/{*}comment"):
        if (first := note.find(".//{*}t")) is not None:
            first.text = _BYLINE.sub(f"{AUTHOR}:", first.text or "")


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if _local(key) == name), "")


def _unlink_fields(root: Element) -> None:
    for field in list(root.iter("{*}fldSimple")):
        if _REMOVED_FIELD.match(_attribute(field, "instr")):
            for run in list(field):
                field.addprevious(run)
            _remove(field)
    for pieces in list(_fields(root)):
        if _REMOVED_FIELD.match("".join(piece.text or "" for piece in pieces)):
            for piece in pieces:
                _remove(piece)


def _fields(root: Element) -> Iterator[list[Element]]:
    """The marks and instructions of each field. Word splits an instruction over runs, and fields nest."""
    unfinished: list[list[Element]] = []
    for piece in root.iter(*_tags("fldChar instrText delInstrText")):
        mark = _attribute(piece, "fldCharType")
        if mark == "begin" or not unfinished:
            unfinished.append([])
        unfinished[-1].append(piece)
        if mark == "end":
            yield unfinished.pop()
    yield from unfinished


_BREAKS = {"p": "\n\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}


def document_text(root: Element) -> str:
    """The body of a Word document, with tracked changes accepted and a line for each row of a table."""
    pieces: list[str] = []
    tags = _tags("t tc tr Fallback moveFrom del pPr " + " ".join(_BREAKS))
    walk = etree.iterwalk(root, ("start", "end"), tag=tags)
    for event, element in walk:
        tag = _local(element.tag)
        if event == "start":
            if tag in ("Fallback", "moveFrom", "del", "pPr"):
                walk.skip_subtree()
        elif tag in ("tc", "tr") and pieces:
            pieces[-1] = " | " if tag == "tc" else "\n"
        elif tag == "t" or tag in _BREAKS:
            pieces.append(_BREAKS.get(tag) or element.text or "")
    return re.sub(r"\n{3,}", "\n\n", "".join(pieces)).strip()
