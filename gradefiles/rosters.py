"""Lists of students: plain ones, and those that Canvas and Moodle export."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gradefiles.cells import lookalikes, read_ids, read_numbers, refuse_cell
from gradefiles.columns import ColumnChoice, Layout, plain
from gradefiles.table import read_table
from mechanisms.classroom.sheet import counted, quoted
from mechanisms.errors import InputError

TEXT_COLUMNS = ("student", "name", "email", "section", "group", "canvas_id", "sis_id", "login")

_MOODLE_EMAIL = "email address, e-mail-adresse, adresse de courriel, dirección de correo"
_EMAIL = f"email, mail, student email, {_MOODLE_EMAIL}"
_ID_NUMBER = "id number, id-nummer, numéro d'identification, número de id"
_LOGIN = "login, login id, sis login id, username, anmeldename"
_SHARED = {
    "first_name": ("first name, given name, forename, vorname, prénom, nombre",),
    "last_name": ("last name, surname, family name, nachname, nom de famille, apellidos, apellido",),
    "email": (_EMAIL,),
    "section": ("section", "sections, tutorial, lab"),
    "group": ("group", "group name, groups, team, team name, gruppen, groupes, grupos"),
    "quality": ("quality", "reviewer quality"),
    "login": (_LOGIN,),
}


@dataclass(frozen=True)
class _Source:
    name: str
    signs: tuple[str, ...]
    """Headers that it always has. Each is a comma-separated choice."""
    synonyms: dict[str, tuple[str, ...]]

    def wrote(self, headers: list[str]) -> bool:
        present = set(map(plain, headers))
        return all(present.intersection(map(plain, sign.split(","))) for sign in self.signs)

    @property
    def layout(self) -> Layout:
        return Layout(self.synonyms | _SHARED, required=("student",))


_CANVAS_GRADEBOOK = _Source(
    "Canvas gradebook",
    ("student, last name", "id", "sis login id, sis user id", "section"),
    {"student": ("id",), "name": ("student",), "canvas_id": ("id",), "sis_id": ("sis user id",)},
)
_CANVAS_GROUPS = _Source(
    "Canvas groups",
    ("canvas user id", "group name"),
    {
        "student": ("canvas user id",),
        "name": ("name",),
        "canvas_id": ("canvas user id",),
        "sis_id": ("user id",),
    },
)
_PLAIN = _Source(
    "roster",
    (),
    {
        "student": (
            "student",
            "identifier, student id, student number",
            "id, user id",
            _EMAIL,
            _ID_NUMBER,
            _LOGIN,
            "name, full name, student name, students",
        ),
        "name": ("name", "full name, student name"),
        "canvas_id": ("canvas id, canvas user id",),
        "sis_id": (f"sis id, sis user id, {_ID_NUMBER}",),
    },
)
ROSTER = _PLAIN.layout
_MOODLE = replace(
    _PLAIN,
    name="Moodle participants",
    signs=(*_SHARED["first_name"], *_SHARED["last_name"], f"{_MOODLE_EMAIL}, {_ID_NUMBER}"),
)


@dataclass(frozen=True, eq=False)
class Roster:
    rows: pd.DataFrame
    """One row a student, indexed by line: `TEXT_COLUMNS` and `quality`, blank or NaN where unknown.

    `student` is the identifier. `sis_id` is Canvas's SIS User ID or Moodle's ID number.
    """
    source: str
    """roster, Canvas gradebook, Canvas groups or Moodle participants"""
    columns: dict[str, str]
    notices: tuple[str, ...]
    headers: tuple[str, ...]


def read_roster(data: bytes, *, columns: ColumnChoice | None = None, sheet: str | None = None) -> Roster:
    table = read_table(data, ROSTER.choosing(columns), sheet)
    headers = list(table.columns)
    source = next(
        kind for kind in (_CANVAS_GRADEBOOK, _CANVAS_GROUPS, _MOODLE, _PLAIN) if kind.wrote(headers)
    )
    found = _columns(source, headers, columns or {})
    cells = pd.DataFrame({name: table[header] for name, header in found.items()}, dtype=object)
    cells = cells.reindex(
        columns=[*TEXT_COLUMNS, "quality", "first_name", "last_name"], fill_value=""
    ).astype(object)

    names = (cells["first_name"] + " " + cells["last_name"]).str.strip()
    cells["name"] = cells["name"].where(cells["name"] != "", names)
    notices = []
    if source is _CANVAS_GRADEBOOK:
        # The rows of posting policies and points have no id.
        cells = cells[
            (cells["student"] != "") | ~cells["name"].str.fullmatch("|Points Possible.*", case=False)
        ]
    if source in (_CANVAS_GRADEBOOK, _CANVAS_GROUPS):
        cells["name"] = [re.sub(r"\A([^,]+), ([^,]+)\Z", r"\2 \1", name) for name in cells["name"]]
        is_test = (cells["name"] == "Test Student") & (cells["sis_id"] == "")
        cells = cells[~is_test]
        notices += ["Canvas's Test Student was left out."] * bool(is_test.any())
    if source is _MOODLE:
        notices.append("Moodle lists staff among the participants. Remove any who are here.")
        if several := int(cells["group"].str.contains(",").sum()):
            notices.append(
                f"Each combination of groups counts as one group, for {counted(several, 'student')}."
            )

    cells = cells[(cells != "").any(axis="columns")]
    if cells.empty:
        raise InputError("There are no students under the header.")
    for name in TEXT_COLUMNS:
        cells[name] = read_ids(cells[name], name.replace("_", " "))
    if plain(last := cells["student"].iloc[-1]) in ("total", "average", "count"):
        refuse_cell(cells["student"], last, f"{quoted(last)} looks like a summary, not a student. Remove it")
    if marks := [text for text in cells["student"] if text and not any(map(str.isalnum, text))]:
        cause = f"{quoted(marks[0])} has no letter or digit, so it is no student. Remove it"
        refuse_cell(cells["student"], marks[0], cause)
    if (cells["student"] == "").any():
        refuse_cell(cells["student"], "", f"the student has no {quoted(found['student'])}")
    rows = cells[list(TEXT_COLUMNS)].assign(quality=read_numbers(cells["quality"], "quality"))
    rows = _once_each(rows)
    for name in ("student", "group", "section"):
        notices += lookalikes([text for text in rows[name] if text])
    return Roster(rows, source.name, found, tuple(notices), tuple(headers))


def _columns(source: _Source, headers: list[str], chosen: ColumnChoice) -> dict[str, str]:
    """What was chosen, and otherwise what the source implies. One column may be both identifier and email."""
    layout = source.layout.choosing(chosen)
    found = layout.find(headers)
    if "student" in chosen:
        others = {name: header for name, header in chosen.items() if name != "student"}
        implied = replace(source.layout, required=(), chosen=others | {"student": ""}).find(headers)
        found = implied | {"student": found["student"]}
    return found


def _once_each(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[~rows.duplicated()]
    repeated = rows["student"].duplicated().to_numpy()
    if repeated.any():
        again = rows.iloc[np.argmax(repeated)]
        first = rows[rows["student"] == again["student"]].iloc[0]
        differing = again.compare(first).index[0].replace("_", " ")
        raise InputError(
            f"On line {again.name}, the student {quoted(again['student'])} is listed again, "
            f"with a different {differing} from that on line {first.name}."
        )
    return rows
