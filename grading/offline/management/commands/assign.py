import gc
from argparse import ArgumentParser
from typing import Any

import pandas as pd

from gradefiles import Roster, console, read_roster
from gradefiles.cells import read_ids, refuse_cell
from gradefiles.columns import Layout, MissingColumnsError
from gradefiles.table import read_table
from grading.offline.base import OfflineCommand
from mechanisms.allocation import ALLOCATORS, DEFAULT_ALLOCATOR, assign_reviewers
from mechanisms.classroom.sheet import quoted
from mechanisms.errors import InputError

CONFLICT_COLUMNS = Layout(
    {
        "student": ("student, student 1, student a, grader, reviewer",),
        "other": ("other, other student, student 2, student b, conflict, conflicts with, author",),
    },
    required=("student", "other"),
)


def read_conflicts(data: bytes, roster: Roster) -> list[tuple[str, str]]:
    """The header is required: a first pair taken for one would be a conflict silently lost."""
    table = read_table(data, CONFLICT_COLUMNS)
    try:
        found = CONFLICT_COLUMNS.find(list(table.columns))
    except MissingColumnsError as error:
        raise InputError(f"{error} Head the two columns 'student' and 'other'.") from None
    columns: list[pd.Series] = []
    for header in found.values():
        ids = pd.Series(read_ids(table[header], "student"), table.index)
        if len(unknown := ids[~ids.isin(roster.rows["student"])]):
            name = unknown.iloc[0]
            cause = f"{quoted(name)} is not on the roster" if name else "a conflict needs two students"
            refuse_cell(ids, name, cause)
        columns.append(ids)
    return list(zip(*columns, strict=True))


class Command(OfflineCommand):
    help = "Choose who reviews whom, with even loads and no teammates or conflicts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("roster", metavar="ROSTER", help="CSV, TSV or XLSX: student[, group][, quality]")
        parser.add_argument(
            "--reviews",
            metavar="N",
            type=int,
            default=4,
            help="how many each student gives and gets (default: 4)",
        )
        console.add_choice(parser, "--method", ALLOCATORS, DEFAULT_ALLOCATOR)
        parser.add_argument(
            "--conflicts", metavar="FILE", help="students who never review each other: student, other"
        )
        parser.add_argument(
            "--seed",
            metavar="N",
            type=int,
            default=0,
            help="the same roster and seed give the same pairs, so choose a new one for each assignment",
        )
        parser.add_argument(
            "--column",
            metavar="NAME=HEADER",
            action="append",
            help="which of the roster's columns is which, such as group=Team; group= ignores groups; repeatable",
        )
        parser.add_argument("--sheet", metavar="NAME", help="the roster's sheet in a workbook of several")
        parser.add_argument("--out", metavar="FILE", help="write the pairs here, not to standard output")

    def handle(self, *args: Any, **options: Any) -> None:
        console.check_outputs([options["out"]], [options["roster"], options["conflicts"]])
        columns = console.parse_columns(options["column"])
        with console.naming(options["roster"]):
            roster = read_roster(
                console.read_path(options["roster"]), columns=columns, sheet=options["sheet"]
            )
        console.notify(f"{options['roster']}: {notice}" for notice in roster.notices)
        conflicts = []
        if options["conflicts"]:
            with console.naming(options["conflicts"]):
                conflicts = read_conflicts(console.read_path(options["conflicts"]), roster)

        # Allocation makes many small containers and no cycles, so collecting them only costs time.
        gc.disable()
        try:
            pairs = assign_reviewers(
                roster.rows, options["reviews"], options["method"], options["seed"], conflicts
            )
        finally:
            gc.enable()
        console.notify(pairs.attrs["notices"])
        console.write_table(pairs, options["out"])
