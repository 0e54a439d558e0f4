"""What every command on files needs: arguments, reading, writing and progress. None of it needs Django."""

import os
import sys
import tempfile
from argparse import ArgumentParser, _ArgumentGroup
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from textwrap import fill
from typing import Any

import pandas as pd
from tqdm import tqdm

from gradefiles.columns import MissingColumnsError
from gradefiles.limits import MAX_BYTES
from gradefiles.scores import ParsedFile, read_reviews, read_staff
from gradefiles.writing import to_csv
from mechanisms.classroom import Scale, check_scale
from mechanisms.errors import InputError
from mechanisms.progress import Progress
from mechanisms.registry import Registry

DECIMALS = 6


def add_class_arguments(
    parser: ArgumentParser | _ArgumentGroup, *, staff_required: bool = False, optional: bool = False
) -> None:
    """The arguments that `read_class` reads. An `optional` class is named by --reviews."""
    parser.add_argument(
        "--reviews" if optional else "reviews",
        metavar="REVIEWS",
        help="CSV, TSV or XLSX: assignment, grader, author, score[, criterion]",
    )
    parser.add_argument(
        "--staff",
        metavar="FILE",
        required=staff_required,
        help="staff grades: assignment, author, score[, criterion][, staff]",
    )
    parser.add_argument(
        "--scale",
        metavar="LOW:HIGH",
        action="append",
        required=not optional,
        help="the range of a review's total, such as 0:10 or --scale=-5:5; "
        "repeat it as ASSIGNMENT=LOW:HIGH for an assignment that differs",
    )
    for prefix, whose in (("", "reviews'"), ("staff-", "staff grades'")):
        parser.add_argument(
            f"--{prefix}column",
            metavar="NAME=HEADER",
            action="append",
            help=f"which of the {whose} columns is which, such as score=Punkte; repeatable",
        )
        parser.add_argument(
            f"--{prefix}sheet", metavar="NAME", help=f"the {whose} sheet in a workbook of several"
        )


def add_choice(
    parser: ArgumentParser, flag: str, registry: Registry[Any], default: str | None, **options: Any
) -> None:
    """An option that names a member of a registry. The members are described at the foot of the help."""
    options.setdefault("help", f"one of the {registry.kind}s below (default: {default})")
    parser.add_argument(flag, metavar="NAME", choices=registry.names(), default=default, **options)
    indent = max(map(len, registry.names())) + 4
    lines = [
        fill(
            f"{member.summary} {getattr(member, 'caution', '')}",
            width=100,
            initial_indent=f"  {member.name}".ljust(indent),
            subsequent_indent=" " * indent,
        )
        for member in registry
    ]
    parser.epilog = "\n".join([parser.epilog or "", f"{registry.kind}s:", *lines, ""]).replace("%(", "%%(")


def parse_scale(text: str) -> Scale:
    try:
        low, high = (float(end.replace(",", ".")) for end in text.split(":"))
    except ValueError:
        raise InputError(f"A scale is written LOW:HIGH, such as 0:10, not {text!r}.") from None
    return check_scale((low, high))


def parse_columns(pairs: Sequence[str] | None) -> dict[str, str]:
    if wrong := [pair for pair in pairs or () if "=" not in pair]:
        raise InputError(f"A column is given as NAME=HEADER, such as score=Punkte, not {wrong[0]!r}.")
    return {name.strip(): header for name, _, header in (pair.partition("=") for pair in pairs or ())}


def read_path(path: str | Path) -> bytes:
    """A file's bytes, up to one more than the readers accept. `-` is standard input."""
    try:
        if path == "-":
            return sys.stdin.buffer.read(MAX_BYTES + 1)
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.") from None


@contextmanager
def naming(path: str | Path, column_option: str = "--column") -> Iterator[None]:
    """Put the file's name before any complaint about it."""
    try:
        yield
    except MissingColumnsError as error:
        raise InputError(
            f"{path}: {error} Say which is which with {column_option} {error.missing[0]}=HEADER."
        ) from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_class(options: Mapping[str, Any]) -> tuple[ParsedFile, ParsedFile | None]:
    """The reviews and any staff grades. The classroom of the last holds both.

    Notices about the files are shown here. Those of the classroom are left to the result that repeats them.
    """
    written = [options["scale"]] if isinstance(options["scale"], str) else options["scale"]
    scales = {name.strip(): parse_scale(ends) for name, _, ends in (text.rpartition("=") for text in written)}

    def scale(assignment: str) -> Scale:
        if assignment not in scales and "" not in scales:
            raise InputError(f"No --scale was given for the assignment {assignment!r}.")
        return scales.get(assignment) or scales[""]

    columns, staff_columns = parse_columns(options["column"]), parse_columns(options["staff_column"])
    with naming(options["reviews"]):
        reviews = read_reviews(read_path(options["reviews"]), scale, columns=columns, sheet=options["sheet"])
    staff = None
    if options["staff"]:
        with naming(options["staff"], "--staff-column"):
            data = read_path(options["staff"])
            staff = read_staff(
                data, scale, columns=staff_columns, sheet=options["staff_sheet"], reviews=reviews
            )
    if unused := scales.keys() - {"", *(staff or reviews).classroom.assignments}:
        raise InputError(f"--scale names the assignment {min(unused)!r}, which is not in the files.")
    for path, parsed in ((options["reviews"], reviews), (options["staff"], staff)):
        notify(f"{path}: {notice}" for notice in (parsed.file_notices if parsed else ()))
    return reviews, staff


def check_outputs(outputs: Iterable[str | Path | None], inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuse, before any long work, a place that cannot be written or whose file is needed."""
    used = {Path(path).resolve() for path in inputs if path}
    for path in (Path(out) for out in outputs if out and out != "-"):
        target = path.resolve()
        if target in used:
            raise InputError(f"{path}: This command already uses that file. Write to another.")
        if path.suffix.lower() in (".xlsx", ".xls"):
            raise InputError(f"{path}: Results are written as CSV, which spreadsheets open. Name it .csv.")
        if path.is_dir() or not (path.exists() or target.parent.is_dir()):
            cause = "That is a folder" if path.is_dir() else "Its folder does not exist"
            raise InputError(f"{path}: The file cannot be written. {cause}.")
        if not os.access(path if path.exists() else target.parent, os.W_OK):
            raise InputError(f"{path}: The file cannot be written. Permission denied.")
        used.add(target)


def write_table(frame: pd.DataFrame, out: str | Path | None = None) -> None:
    write_text(to_csv(frame.round(DECIMALS)), out)


def write_text(text: str, out: str | Path | None = None) -> None:
    """To standard output, or to a file, which is replaced whole or not at all."""
    if not out or out == "-":
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        sys.stdout.write(text)
        sys.stdout.flush()
        return
    path = Path(out)
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(text.encode())
            return
        target = path.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".secondmark-") as folder:
            draft = Path(folder) / "draft"
            draft.write_bytes(text.encode())
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: The file cannot be written. {error.strerror}.") from None


def notify(notices: Iterable[str]) -> None:
    for notice in notices:
        print(notice, file=sys.stderr)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar on standard error, for work that lasts over a second. A log gets a new one only now and then."""
    live = sys.stderr.isatty()
    with tqdm(
        desc=label,
        total=1.0,
        delay=1 if live else 5,
        mininterval=0.1 if live else 5,
        miniters=0,
        leave=not live,
        bar_format="{desc} {percentage:3.0f}% |{bar}| {elapsed}",
    ) as bar:

        def advance(share_done: float) -> None:
            bar.update(max(min(share_done, 1.0) - bar.n, 0))

        yield advance
