"""Jupyter notebooks, rebuilt from their cells. Colab, for one, records who ran each cell."""

import base64
import json
import re
from typing import Any

from gradefiles.work.images import clean_embedded_image
from gradefiles.work.limits import MAX_NODES
from mechanisms.errors import InputError

_HOME = re.compile(
    r"(?:/Users|/home|[A-Za-z]:(?:\\+|/)Users)(?:\\+|/)(?:[^\\/\n:'\"]{1,60}(?=[\\/])|[\w.-]+)"
)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_WRITTEN = ("text/plain", "text/html", "text/markdown", "text/latex", "image/svg+xml")


def is_notebook(text: str) -> bool:
    return text.lstrip().startswith("{") and '"nbformat"' in text and '"cell_type"' in text


def clean_notebook(text: str) -> tuple[str, str]:
    """The notebook, and its cells and printed output as plain text."""
    if sum(map(text.count, ",[{")) > MAX_NODES:
        raise InputError(
            f"This notebook has more than the limit of {MAX_NODES:,} values. Clear long outputs."
        )
    try:
        notebook = json.loads(text)
        cells = [_cell(cell, number) for number, cell in enumerate(notebook["cells"])]
        metadata = notebook.get("metadata", {})
        language = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get(
            "language"
        )
        clean = {
            "cells": cells,
            "metadata": {"language_info": {"name": _joined(language)}} if language else {},
            "nbformat": 4,
            "nbformat_minor": 5,
        }
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(
            "This notebook is damaged, or in a very old format. Save it again in Jupyter."
        ) from None
    return json.dumps(clean, ensure_ascii=False, indent=1), "\n\n".join(map(_shown, cells))


def _joined(lines: Any) -> str:
    return lines if isinstance(lines, str) else "".join(lines)


def _printed(lines: Any) -> str:
    """Warnings and tracebacks name the author's home folder."""
    return _HOME.sub("~", _joined(lines))


def _count(holder: dict[str, Any]) -> int | None:
    count = holder.get("execution_count")
    return count if isinstance(count, int) else None


def _cell(cell: dict[str, Any], number: int) -> dict[str, Any]:
    clean: dict[str, Any] = {
        "cell_type": _joined(cell["cell_type"]),
        "id": f"cell-{number}",
        "metadata": {},
        "source": _joined(cell["source"]),
    }
    if cell["cell_type"] == "code":
        clean |= {"execution_count": _count(cell), "outputs": list(map(_output, cell.get("outputs", [])))}
    elif cell.get("attachments"):
        clean["attachments"] = {name: _bundle(bundle) for name, bundle in cell["attachments"].items()}
    return clean


def _output(output: dict[str, Any]) -> dict[str, Any]:
    clean: dict[str, Any] = {"output_type": _joined(output["output_type"])}
    clean |= {key: _printed(output[key]) for key in ("name", "text", "ename", "evalue") if key in output}
    if "traceback" in output:
        clean["traceback"] = list(map(_printed, output["traceback"]))
    if "data" in output:
        clean |= {"data": _bundle(output["data"]), "metadata": {}}
    if "execution_count" in output:
        clean["execution_count"] = _count(output)
    return clean


def _bundle(bundle: dict[str, Any]) -> dict[str, Any]:
    clean: dict[str, Any] = {}
    for content_type, value in bundle.items():
        if content_type in _PICTURES and (image := clean_embedded_image(base64.b64decode(_joined(value)))):
            clean[image[1]] = base64.b64encode(image[0]).decode()
        elif content_type == "image/svg+xml":
            before, _, rest = _printed(value).partition("<metadata")
            clean[content_type] = before + rest.partition("</metadata>")[2]
        elif content_type in _WRITTEN:
            clean[content_type] = _printed(value)
        elif content_type.startswith(("application/vnd.plotly", "application/vnd.vega")):
            clean[content_type] = value
    return clean


def _shown(cell: dict[str, Any]) -> str:
    if cell["cell_type"] != "code":
        return cell["source"]
    printed = (
        output.get("text") or output.get("evalue") or output.get("data", {}).get("text/plain", "")
        for output in cell["outputs"]
    )
    results = _COLOUR_CODE.sub("", "\n".join(printed)).rstrip()
    return f"In [{cell['execution_count'] or ' '}]:\n{cell['source']}" + (
        f"\n\nOut:\n{results}" if results else ""
    )
