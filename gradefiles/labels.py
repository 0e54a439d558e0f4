"""Files of crowd labels: worker, task, label and perhaps truth."""

import re
import unicodedata
from dataclasses import replace

import pandas as pd

from gradefiles.cells import distinct, lookalikes, read_ids, refuse_cell
from gradefiles.columns import ColumnChoice, Layout, listed
from gradefiles.limits import MAX_ID_LENGTH
from gradefiles.table import read_table
from mechanisms.classroom.sheet import quoted
from mechanisms.crowd.labels import NEEDED, Labels, prepare_labels

LABELS = Layout(
    {
        "worker": (
            "worker",
            "worker id, annotator id, rater id, labeler id, labeller id, coder id, reviewer id, grader id",
            "annotator, rater, labeler, labeller, coder, reviewer, grader, judge",
            "user, user id, participant, participant id",
        ),
        "task": ("task", "task id, item id, question id, instance id", "item, question, instance, hit id"),
        "label": ("label", "response, answer, annotation, report, vote, rating, judgment, judgement"),
        "truth": (
            "truth",
            "ground truth, true label, gold label, gold standard, gold answer, correct answer, correct label",
            "gold, gt, true",
        ),
    },
    required=NEEDED,
)

# What R, pandas and databases write for a blank.
_MISSING = {"na", "n/a", "#n/a", "nan", "null", "<na>"}
_WHOLE = re.compile(r"([+-]?\d+)[.,]0+")


def read_labels(
    data: bytes, *, columns: ColumnChoice | None = None, sheet: str | None = None, drop_repeats: bool = False
) -> Labels:
    """Labels may be any two values. Any fault raises InputError, with its line."""
    layout = LABELS.choosing(columns)
    table = read_table(data, layout, sheet)
    found = layout.find(tuple(table.columns))
    rows = pd.DataFrame({name: table[header] for name, header in found.items()})
    rows = rows.assign(**{name: read_ids(rows[name], name) for name in ("worker", "task")})

    notices = lookalikes(distinct(rows["worker"])) + lookalikes(distinct(rows["task"]))
    if unused := [header for header in table.columns if header not in found.values()]:
        notices.append(f"Columns that were not used: {listed(unused)}.")
    valued = {name: rows[name] for name in ("label", "truth") if name in rows}
    meaning = _meanings(valued)
    notices += [f"{quoted(text)} was read as a blank." for text, meant in meaning.items() if not meant]
    meaning[""] = ""
    labels = prepare_labels(
        rows.assign(**{name: column.map(meaning) for name, column in valued.items()}), drop_repeats
    )
    return replace(labels, notices=(*notices, *labels.notices))


def _meanings(columns: dict[str, pd.Series]) -> dict[str, str]:
    """One spelling for each value: Yes is yes, and 1.0 is 1. Where there are only two, they stay apart."""
    for name, column in columns.items():
        if len(longest := max(distinct(column), key=len, default="")) > MAX_ID_LENGTH:
            refuse_cell(column, longest, f"the {name} is longer than {MAX_ID_LENGTH} characters")
    written = [text for text in pd.concat(columns.values()).value_counts().index if text]
    commonest: dict[str, str] = {}
    meaning = {}
    for text in written:
        plain = whole[1] if (whole := _WHOLE.fullmatch(text)) else text
        key = unicodedata.normalize("NFKC", plain).casefold()
        meaning[text] = "" if key in _MISSING else commonest.setdefault(key, plain)
    return {text: text for text in written} if len(written) == 2 and len(commonest) < 2 else meaning
