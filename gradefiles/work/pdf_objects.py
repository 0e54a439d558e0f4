"""Which entries of a PDF's dictionaries stay.

Programs keep private data on the catalogue, pages and annotations, so these keep known entries only.
"""

from collections.abc import Iterator

from pikepdf import Array, Dictionary, Name, Object, Pdf, Stream, String

from gradefiles.work.paths import is_web_link, names_a_file


def _keys(names: str) -> frozenset[str]:
    return frozenset(f"/{name}" for name in names.split())


_CATALOGUE = _keys(
    "Type Version Pages PageLabels PageLayout Outlines Names Dests AcroForm OCProperties "
    "StructTreeRoot MarkInfo Lang"
)
_PAGE = _keys(
    "Type Parent Kids Count Resources MediaBox CropBox BleedBox TrimBox ArtBox Contents Rotate Group "
    "Annots StructParents Tabs UserUnit"
)
_ANNOTATION = _keys(
    "Type Subtype Rect Contents P F AP AS Border C StructParent OC CA ca BM Popup Parent Open IRT RT IT "
    "A Dest H QuadPoints BS BE DA DS Q CL RD LE L LL LLE LLO IC Cap CP CO Vertices InkList Path Rotate"
)
_FORM = _keys("Fields NeedAppearances DR DA Q")
_ACTION = _keys("Type S D N URI")
_KEPT_UNDER = {"/Root": _CATALOGUE, "/AcroForm": _FORM}
_REMOVED = _keys(
    "Metadata PieceInfo LastModified AA AF EF JS Thumb OPI Ref Alternates CreatorInfo User Info "
    "Author Creator Producer CreationDate ModDate Lock SV"
)
_PRIVATE_PREFIXES = ("/PTEX", "/AAPL", "/PPK", "/ADBE", "/GTS", "/ITXT")
_EXTERNAL_STREAM = _keys("F FFilter FDecodeParms")
_REMOVED_ANNOTATIONS = _keys("FileAttachment Sound Movie Screen RichMedia 3D")
# The keys of these dictionaries are names that the writer chose: a glyph may well be called /A or /AA.
_NAME_TABLES = _keys(
    "Font XObject ExtGState ColorSpace Pattern Shading Properties CharProcs Dests RoleMap ClassMap"
)
# Alt text, layers, bookmarks and page labels are often named after the file that they came from.
_LABELS = _keys("Alt T Name Title P")
_CONTAINERS = (Dictionary, Array, Stream)


def clean_objects(pdf: Pdf) -> Iterator[Object]:
    """Cleans every dictionary that stays in the file, and yields each stream that does."""
    _keep(pdf.trailer, _keys("Root Size"))
    if isinstance(names := pdf.Root.get("/Names"), Dictionary):
        _keep(names, _keys("Dests"))
    for page in pdf.pages:
        _keep(page.obj, _PAGE)
        if isinstance(annotations := page.obj.get("/Annots"), Array):
            page.obj.Annots = Array([each for each in annotations if _clean_annotation(each)])
    seen = set()
    waiting: list[tuple[str, Object]] = [("/Root", pdf.Root)]
    while waiting:
        under, node = waiting.pop()
        if node.is_indirect:
            if node.objgen in seen:
                continue
            seen.add(node.objgen)
        if isinstance(node, Array):
            waiting += [("", item) for item in node if isinstance(item, _CONTAINERS)]
            continue
        is_stream = isinstance(node, Stream)
        entries = dict((node.stream_dict if is_stream else node).items())
        is_table = under in _NAME_TABLES and not is_stream
        if not is_table:
            unwanted = _unwanted(entries, under, is_stream)
            _delete(node, unwanted)
            entries = {key: value for key, value in entries.items() if key not in unwanted}
            for key in _LABELS.intersection(entries):
                if isinstance(label := entries[key], String) and names_a_file(str(label)):
                    node[key] = "Untitled"
        waiting += [
            ("" if is_table else key, value)
            for key, value in entries.items()
            if isinstance(value, _CONTAINERS)
        ]
        if is_stream:
            yield node


def _keep(node: Object, kept: frozenset[str]) -> None:
    _delete(node, set(node.keys()) - kept)


def _delete(node: Object, keys: set[str]) -> None:
    for key in keys:
        if key in node:  # An entry whose value is null is listed, but counts as absent.
            del node[key]


def _clean_annotation(annotation: Object) -> bool:
    """Whether it stays on its page. Those that go are emptied, since the structure tree may reach them."""
    if not isinstance(annotation, Dictionary):
        return False
    parent = annotation.get("/Parent")
    is_signature = any(
        isinstance(field, Dictionary) and field.get("/FT") == Name.Sig for field in (annotation, parent)
    )
    if is_signature or str(annotation.get("/Subtype")) in _REMOVED_ANNOTATIONS:
        _keep(annotation, frozenset())
        return False
    return True


def _unwanted(entries: dict[str, Object], under: str, is_stream: bool) -> set[str]:
    keys = set(entries)
    unwanted = {key for key in keys if key in _REMOVED or key.startswith(_PRIVATE_PREFIXES)}
    kind = entries.get("/Type")
    if is_stream:
        unwanted |= keys & _EXTERNAL_STREAM
    elif under in _KEPT_UNDER:
        unwanted |= keys - _KEPT_UNDER[under]
    elif "/Rect" in keys and entries.get("/Subtype") != Name.Widget:
        # A note's /Name is its icon. A stamp's may be a person's.
        unwanted |= keys - _ANNOTATION - ({"/Name"} if entries.get("/Subtype") == Name.Text else set())
    elif "/ByteRange" in keys or entries.get("/FT") == Name.Sig:
        unwanted |= keys - {"/FT", "/Parent", "/Kids"}
    elif kind == Name.Filespec:
        unwanted |= keys
    elif kind == Name.Pages:
        unwanted |= keys - _PAGE
    if isinstance(action := entries.get("/A"), Dictionary) and "/S" in action:
        if _is_harmless(action):
            _keep(action, _ACTION)
        else:
            unwanted.add("/A")
    return unwanted


def _is_harmless(action: Object) -> bool:
    if action.get("/S") == Name.URI:
        return is_web_link(str(action.get("/URI", "")))
    return str(action.get("/S")) in ("/GoTo", "/Named")
