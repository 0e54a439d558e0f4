"""Files of peer reviews and of staff grades."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from gradefiles import ubc
from gradefiles.cells import distinct, lookalikes, read_ids, read_numbers
from gradefiles.columns import ColumnChoice, Layout, listed
from gradefiles.table import read_table
from mechanisms.classroom import Classroom, Scale, check_scale, prepare
from mechanisms.classroom.encoding import scale_of
from mechanisms.errors import InputError

Scales = Scale | Mapping[str, Scale] | Callable[[str], Scale]
"""One scale, or each assignment's by its name."""

_ASSIGNMENT = (
    "assignment",
    "assignment name, assignment title",
    "assignment id, assignment number, assignment no",
    "homework, hw, task, exercise, activity, week, round",
)
_AUTHOR = (
    "author",
    "author id, reviewee id, assessee id, gradee id, submitter id",
    "reviewee, assessee, gradee, submitter, recipient, evaluatee, ratee",
    "student id, user id",
    "student",
    "author email, reviewee email, student email",
    "author name, reviewee name, assessee name, student name",
    "submission, submission id",
)
_GRADER = (
    "grader",
    "grader id, reviewer id, assessor id, rater id, marker id, evaluator id",
    "reviewer, assessor, rater, marker, evaluator, peer reviewer, reviewed by, graded by",
    "grader email, reviewer email",
    "grader name, reviewer name, assessor name",
)
_SCORES = "grade, mark, marks, points, rating"
_CRITERION = ("criterion", "criteria, criterion name, criterion id, rubric item, question, dimension, aspect")

REVIEWS = Layout(
    {
        "assignment": _ASSIGNMENT,
        "grader": _GRADER,
        "author": _AUTHOR,
        "score": ("score", f"{_SCORES}, peer score, peer grade, review score", "total score, total"),
        "criterion": _CRITERION,
    },
    required=("grader", "author", "score"),
)
STAFF = Layout(
    {
        "assignment": _ASSIGNMENT,
        "author": _AUTHOR,
        "score": (
            "score",
            "staff score, staff grade, ta score, ta grade, teacher grade, instructor grade",
            _SCORES,
            "total score, total",
        ),
        "criterion": _CRITERION,
        "staff": ("staff", "staff id, staff member, ta, tutor, teacher, instructor", *_GRADER),
    },
    required=("author", "score"),
)


@dataclass(frozen=True, eq=False)
class ParsedFile:
    rows: pd.DataFrame
    """Our columns, indexed by line. Ids are text; the score is a float, NaN where it is blank."""
    columns: dict[str, str]
    """The header that each of our columns was taken from."""
    notices: tuple[str, ...]
    """The classroom's notices, after `file_notices`."""
    classroom: Classroom
    headers: tuple[str, ...]
    file_notices: tuple[str, ...]


def read_reviews(
    data: bytes,
    scale: Scales,
    *,
    assignment: str = "a1",
    columns: ColumnChoice | None = None,
    sheet: str | None = None,
) -> ParsedFile:
    """Peer reviews: assignment, grader, author, score and perhaps criterion.

    `assignment` names the assignment if no column does. Any fault raises InputError, with its line.
    """
    parsed = _Parsed(data, REVIEWS.choosing(columns), scale, assignment, sheet)
    return parsed.finish(prepare(parsed.rows, None, parsed.scales))


def read_staff(
    data: bytes,
    scale: Scales,
    *,
    assignment: str = "a1",
    columns: ColumnChoice | None = None,
    sheet: str | None = None,
    reviews: ParsedFile | None = None,
) -> ParsedFile:
    """Staff grades: assignment, author, score and perhaps criterion and staff.

    Given the `reviews`, the staff grades are checked against them, and the classroom holds both.
    """
    layout = STAFF.choosing(columns)
    if reviews is not None:
        assignment, *others = reviews.classroom.assignments.tolist()
        if others:
            layout = replace(layout, required=("assignment", *layout.required))
    parsed = _Parsed(data, layout, scale, assignment, sheet)
    _refuse_peer_reviews(parsed.rows)
    if reviews is None:
        if parsed.rows.empty:
            raise InputError("There are no staff grades under the header.")
        return parsed.finish(prepare(None, parsed.rows, parsed.scales))

    peers, known = reviews.rows, reviews.classroom
    scales = (
        dict(zip(known.assignments, zip(known.low, known.high, strict=True), strict=True)) | parsed.scales
    )
    if "assignment" not in reviews.columns and len(parsed.scales) == 1:
        peers = peers.assign(assignment=next(iter(parsed.scales)))
    return parsed.finish(prepare(peers, parsed.rows, scales))


class _Parsed:
    """A file under our column names, before the classroom's checks."""

    def __init__(
        self, data: bytes, layout: Layout, scale: Scales, assignment: str, sheet: str | None
    ) -> None:
        table = read_table(data, layout, sheet)
        self.headers = tuple(table.columns)
        self.columns = layout.choosing(ubc.id_columns(self.headers) | dict(layout.chosen or {})).find(
            self.headers
        )

        rows = pd.DataFrame({name: table[header] for name, header in self.columns.items()})
        if "assignment" not in rows:
            rows.insert(0, "assignment", pd.Series(assignment, rows.index, dtype=object))
        # A footnote, or an assignment's name carried down past the last review.
        rows = rows[(rows["author"].to_numpy() != "") | _has_any(rows, "score", "grader", "staff")]

        rows = rows.assign(**{name: read_ids(rows[name], name) for name in rows.columns.drop("score")})
        ids = {name: distinct(rows[name]) for name in ("assignment", "author", "grader") if name in rows}
        self.notices = lookalikes(ids["assignment"]) + lookalikes(ids["author"] + ids.get("grader", []))
        self.scales = {
            name: check_scale(scale(name)) if callable(scale) else scale_of(name, scale)
            for name in ids["assignment"]
        }
        largest = max((abs(end) for ends in self.scales.values() for end in ends), default=0)
        self.rows = rows.assign(score=read_numbers(rows["score"], "score", largest))

        if ubc.is_export(self.columns):
            self.rows, notices = ubc.refine(self.rows, table, self.columns, self.scales)
            self.notices += notices
        elif unused := [header for header in self.headers if header not in self.columns.values()]:
            self.notices.append(f"Columns that were not used: {listed(unused)}.")

    def finish(self, classroom: Classroom) -> ParsedFile:
        own = tuple(self.notices)
        return ParsedFile(self.rows, self.columns, own + classroom.notices, classroom, self.headers, own)


def _has_any(rows: pd.DataFrame, *names: str) -> pd.Series:
    return (rows[rows.columns.intersection(names)].to_numpy() != "").any(axis=1)


def _refuse_peer_reviews(rows: pd.DataFrame) -> None:
    markers = pd.Series(rows["staff"].unique() if "staff" in rows else [], dtype=object)
    # A few tutors may be numbered like the students, but there are never as many of them.
    if len(markers) >= max(3, 0.75 * rows["author"].nunique()) and markers.isin(rows["author"]).mean() > 0.75:
        raise InputError(
            "These look like peer reviews, not staff grades: most of the graders are also authors."
        )
