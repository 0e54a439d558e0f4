from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from gradefiles import console
from gradefiles.labels import read_labels
from grading.offline.base import OfflineCommand
from grading.offline.crowd import folder
from grading.offline.crowd.summary import summary
from mechanisms.crowd import diagnose
from mechanisms.crowd.randomization import DEFAULT_DRAWS


class Command(OfflineCommand):
    help = "Test which assumptions about errors hold in labels of two categories, and aggregate the labels."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("labels", metavar="LABELS", help="CSV, TSV or XLSX: worker, task, label[, truth]")
        add("--json", action="store_true", help="give the whole report as JSON, not the summary")
        add("--out", metavar="DIR", type=Path, help="also write the tables and figures to this folder")
        add(
            "--column",
            metavar="NAME=HEADER",
            action="append",
            help="which column is which, such as worker=Coder; truth= ignores the truths; repeatable",
        )
        add("--sheet", metavar="NAME", help="the sheet in a workbook of several")
        add("--drop-repeats", action="store_true", help="keep only a worker's last label for a task")
        add(
            "--draws",
            metavar="N",
            type=int,
            default=DEFAULT_DRAWS,
            help=f"for each test and interval (default: {DEFAULT_DRAWS})",
        )
        add("--seed", metavar="N", type=int, default=0, help="the same seed gives the same report")

    def handle(self, *args: Any, **options: Any) -> None:
        path, out = options["labels"], options["out"]
        columns = console.parse_columns(options["column"])
        with console.naming(path):
            labels = read_labels(
                console.read_path(path),
                columns=columns,
                sheet=options["sheet"],
                drop_repeats=options["drop_repeats"],
            )
        if out:
            folder.prepare(out, path)
        with console.progress_bar("Diagnosing") as progress:
            diagnosis = diagnose(labels, options["seed"], options["draws"], progress)

        console.notify(diagnosis.report["notices"])
        if out:
            folder.write(diagnosis, out)
        elif not options["json"] and not diagnosis.report["evidence"]:
            console.notify(["Add --out DIR or --json for each task's estimate."])
        console.write_text(folder.as_json(diagnosis) if options["json"] else summary(diagnosis.report))
