"""Reading and writing the tables that people keep: CSV, TSV and XLSX."""

from gradefiles.columns import ColumnChoice, Layout, MissingColumnsError
from gradefiles.gradebooks import GradeColumn, canvas_gradebook, moodle_gradebook
from gradefiles.limits import MAX_BYTES
from gradefiles.rosters import Roster, read_roster
from gradefiles.scores import ParsedFile, read_reviews, read_staff
from gradefiles.table import read_table
from gradefiles.writing import to_csv

__all__ = [
    "MAX_BYTES",
    "ColumnChoice",
    "GradeColumn",
    "Layout",
    "MissingColumnsError",
    "ParsedFile",
    "Roster",
    "canvas_gradebook",
    "moodle_gradebook",
    "read_reviews",
    "read_roster",
    "read_staff",
    "read_table",
    "to_csv",
]
