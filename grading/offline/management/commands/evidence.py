from argparse import ArgumentParser
from typing import Any

import numpy as np
import pandas as pd

from gradefiles import console
from grading.offline.base import OfflineCommand
from mechanisms.classroom import Classroom
from mechanisms.classroom.sheet import counted
from mechanisms.errors import InputError
from mechanisms.estimate import fit_classroom
from mechanisms.evidence import SECONDS_PER_MODEL, cross_validate, replay
from mechanisms.models import DEFAULT_MODEL, MODELS
from mechanisms.selection import DEFAULT_RULE, RANDOM_SHARE, RULES


class Command(OfflineCommand):
    help = "Measure the grading models against a course's own staff grades."

    def add_arguments(self, parser: ArgumentParser) -> None:
        console.add_class_arguments(parser, staff_required=True)
        tables = parser.add_mutually_exclusive_group()
        tables.add_argument("--offsets", action="store_true", help="give only how far peers sit above staff")
        tables.add_argument("--replay", action="store_true", help="give error against the number of checks")
        console.add_choice(
            parser,
            "--model",
            MODELS,
            None,
            action="append",
            help="a model to compare, however long it takes; repeatable "
            f"(default: all, and {DEFAULT_MODEL} for offsets and replays)",
        )
        console.add_choice(parser, "--rule", RULES, DEFAULT_RULE)
        parser.add_argument(
            "--random-share",
            metavar="SHARE",
            type=float,
            default=RANDOM_SHARE,
            help=f"the share of a replay's checks drawn at random (default: {RANDOM_SHARE})",
        )
        parser.add_argument(
            "--seed", metavar="N", type=int, default=0, help="decides the folds and the draws"
        )
        parser.add_argument("--out", metavar="FILE", help="write the table here, not to standard output")

    def handle(self, *args: Any, **options: Any) -> None:
        console.check_outputs([options["out"]], [options["reviews"], options["staff"]])
        model, *others = options["model"] or [DEFAULT_MODEL]
        if others and (options["offsets"] or options["replay"]):
            raise InputError("--offsets and --replay take one --model.")
        reviews, staff = console.read_class(options)
        classroom, seed = (staff or reviews).classroom, options["seed"]
        console.notify(classroom.notices)

        if options["replay"]:
            with console.progress_bar("Replaying") as progress:
                table = replay(classroom, model, options["rule"], seed, progress, options["random_share"])
        elif options["offsets"]:
            table = _offsets(classroom, model, seed)
        else:
            with console.progress_bar("Cross-validating") as progress:
                seconds = np.inf if options["model"] else SECONDS_PER_MODEL
                table = cross_validate(
                    classroom, options["model"], seed, progress, seconds, on_every_core=True
                )
            console.notify(map(_in_words, _offsets(classroom, model, seed).itertuples()))
        console.notify(table.attrs.get("notices", ()))
        console.write_table(table, options["out"])


def _offsets(classroom: Classroom, model: str, seed: int) -> pd.DataFrame:
    with console.progress_bar("Measuring the offset") as progress:
        fit = fit_classroom(classroom, model, seed=seed, progress=progress)
    console.notify(notice for notice in fit.notices if notice not in classroom.notices)
    measuring = fit.grades["staff_graded"] & (fit.grades["reviews"] > 0)
    return fit.offsets.assign(checked=np.bincount(classroom.assignment_of, measuring).astype(int))


def _in_words(row: Any) -> str:
    if not row.checked:
        return f"{row.assignment}: no staff grade has measured its offset yet."
    return (
        f"{row.assignment}: peers differ from staff by {row.offset:+.2f} points "
        f"(90%: {row.low:+.2f} to {row.high:+.2f}), with {counted(row.checked, 'submission')} checked."
    )
