"""Plain text and source code. All of it is the work, so only its encoding changes."""

from bs4.dammit import UnicodeDammit

from gradefiles.delimited import ENCODINGS
from gradefiles.work.clean_file import CleanFile
from gradefiles.work.limits import MAX_TEXT_SHOWN
from gradefiles.work.notebooks import clean_notebook, is_notebook
from mechanisms.errors import InputError

# Opened after a download, these would run, or load pictures from an address that the author chose.
_RENAMED = (".html", ".htm", ".svg", ".xml", ".js", ".sh")
TEXT_EXTENSIONS = (
    *(".txt", ".md", ".rst", ".tex", ".bib", ".typ", ".csv", ".tsv", ".json", ".yaml", ".yml", ".toml"),
    *(".ipynb", ".py", ".r", ".rmd", ".qmd", ".jl", ".m", ".sas", ".do", ".sql", ".java", ".kt", ".scala"),
    *(".c", ".h", ".cpp", ".cc", ".hpp", ".cs", ".go", ".rs", ".swift", ".rb", ".php", ".pl", ".lua"),
    *(".hs", ".ml", ".rkt", ".scm", ".lisp", ".lean", ".asm", ".s", ".v", ".vhd", ".f90"),
    *(".ts", ".tsx", ".jsx", ".css", *_RENAMED),
)


def clean_text(data: bytes, extension: str) -> CleanFile:
    text = shown = UnicodeDammit(data, user_encodings=ENCODINGS).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"This file is named {extension}, but is not plain text. Save it as text in UTF-8.")
    if not text.strip():
        raise InputError("This file holds only blank space. Check that it was saved, and upload it again.")
    if extension == ".ipynb" or is_notebook(text):
        extension = ".ipynb"
        text, shown = clean_notebook(text)
    elif extension in _RENAMED:
        extension = ".txt"
    # Excel reads a table as UTF-8 only if it starts with the byte order mark.
    encoding = "utf-8-sig" if extension in (".csv", ".tsv") else "utf-8"
    return CleanFile(
        text.encode(encoding, "replace"), extension, "text/plain; charset=utf-8", "text", text=excerpt(shown)
    )


def excerpt(text: str) -> str:
    """The start of a text, fit to store in any database."""
    if len(text) > MAX_TEXT_SHOWN:
        notice = "\n\n[Download the file to read the rest.]"
        text = text[: MAX_TEXT_SHOWN - len(notice)] + notice
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    return text.encode(errors="replace").decode()
