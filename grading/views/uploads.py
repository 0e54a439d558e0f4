"""Uploading a table, and the preview of what was understood."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.urls import reverse

from gradefiles import MissingColumnsError
from gradefiles.columns import Layout
from gradefiles.rosters import ROSTER
from gradefiles.scores import REVIEWS, STAFF
from gradefiles.table import read_table
from grading import access
from grading.actions import roster, uploads
from grading.forms.uploads import ColumnsForm, TableForm, UploadForm
from grading.importing import ScoreImport
from grading.models import Assignment, Course, Upload, UploadKind
from grading.rosters import ROSTER_FIELDS, RosterImport
from grading.views.base import Request, button_of, form_page, page_of, posted, show
from mechanisms.errors import InputError

COLUMN_NAMES: dict[str, list[str]] = {
    UploadKind.REVIEWS: list(REVIEWS.synonyms),
    UploadKind.STAFF: list(STAFF.synonyms),
    UploadKind.ROSTER: ["student", *ROSTER_FIELDS],
}
LAYOUTS: dict[str, Layout] = {UploadKind.REVIEWS: REVIEWS, UploadKind.STAFF: STAFF, UploadKind.ROSTER: ROSTER}
SAMPLE_ROWS = 6


@page_of(Assignment, access.INSTRUCTORS)
def upload(request: Request, assignment: Assignment) -> HttpResponse:
    def receive(file: Any, kind: str) -> Upload:
        return uploads.receive(request.member, assignment, kind, file)

    return form_page(
        request,
        UploadForm(**posted(request)),
        receive,
        "uploads/upload.html",
        title="Upload",
        assignment=assignment,
    )


@page_of(Course, access.INSTRUCTORS)
def upload_roster(request: Request, course: Course) -> HttpResponse:
    def receive(file: Any) -> Upload:
        return uploads.receive(request.member, course, UploadKind.ROSTER, file)

    intro = "A Canvas gradebook or groups export, Moodle's participants list, or any table with one row for each student."
    context = {"frame": "courses/frame.html", "title": "Upload a roster", "intro": intro, "submit": "Preview"}
    return form_page(request, TableForm(**posted(request)), receive, **context)


@page_of(Upload, access.INSTRUCTORS)
def preview(request: Request, upload: Upload) -> HttpResponse:
    context: dict[str, Any] = {}
    headers: tuple[str, ...] = ()
    found: dict[str, str] = {}
    try:
        reading = RosterImport(upload) if upload.kind == UploadKind.ROSTER else ScoreImport(upload)
        headers, found = reading.file.headers, reading.file.columns
        sample = reading.file.rows.head(SAMPLE_ROWS).filter(
            COLUMN_NAMES[upload.kind] if upload.assignment is None else found
        )
        outcome = {"plan": reading.plan} if isinstance(reading, RosterImport) else {"parts": reading.parts}
        rows = list(sample.astype(object).fillna("").itertuples())
        context = outcome | {"notices": reading.notices, "found": list(sample), "sample": rows}
    except MissingColumnsError as error:
        context, headers, found = {"error": error}, error.headers, error.found
    except InputError as error:
        context, found = {"error": error}, upload.columns
        # The fault may lie in the choice of columns, so that must stay open.
        with suppress(InputError):
            layout = LAYOUTS[upload.kind].choosing(upload.columns)
            headers = tuple(read_table(bytes(upload.content), layout).columns)
            found = layout.find(headers)
    if headers:
        context["form"] = ColumnsForm(wanted=COLUMN_NAMES[upload.kind], headers=headers, initial=found)
    frame = "assignments/frame.html" if upload.assignment else "courses/frame.html"
    return show(
        request,
        "uploads/preview.html",
        title="Preview",
        frame=frame,
        upload=upload,
        assignment=upload.assignment,
        **context,
    )


@button_of(Upload, access.INSTRUCTORS)
def columns(request: Request, upload: Upload) -> Upload:
    chosen = {
        name: request.POST[name].replace("\0", "")
        for name in COLUMN_NAMES[upload.kind]
        if name in request.POST
    }
    uploads.choose_columns(request.member, upload, chosen)
    return upload


@button_of(Upload, access.INSTRUCTORS)
def confirm(request: Request, upload: Upload) -> Assignment | str:
    if upload.kind == UploadKind.ROSTER:
        roster.import_roster(request.member, upload, drop_absent="drop_absent" in request.POST)
        messages.success(request, "The roster is imported.")
        return reverse("people", args=[upload.course_id])
    filled = uploads.confirm(request.member, upload)
    messages.success(request, f"Imported into {', '.join(map(str, filled))}.")
    return upload.assignment if upload.assignment in filled else filled[0]
