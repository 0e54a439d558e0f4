"""Uploading a table, and the preview of what was understood."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse

from gradefiles import MissingColumnsError
from gradefiles.scores import REVIEWS, STAFF
from grading import access
from grading.actions import uploads
from grading.forms.uploads import ColumnsForm, UploadForm
from grading.importing import ScoreImport
from grading.models import Assignment, Upload, UploadKind
from grading.views.base import Request, button_of, form_page, page_of, posted, show
from mechanisms.errors import InputError

COLUMN_NAMES: dict[str, list[str]] = {
    UploadKind.REVIEWS: list(REVIEWS.synonyms),
    UploadKind.STAFF: list(STAFF.synonyms),
}
SAMPLE_ROWS = 6


@page_of(Assignment, access.INSTRUCTORS)
def upload(request: Request, assignment: Assignment) -> HttpResponse:
    def receive(file: Any, kind: str) -> Upload:
        return uploads.receive(request.member, assignment, kind, file)

    form = UploadForm(**posted(request))
    return form_page(request, form, receive, "uploads/upload.html", title="Upload", assignment=assignment)


@page_of(Upload, access.INSTRUCTORS)
def preview(request: Request, upload: Upload) -> HttpResponse:
    context: dict[str, Any] = {}
    headers: tuple[str, ...] = ()
    found: dict[str, str] = {}
    try:
        reading = ScoreImport(upload)
        headers, found = reading.file.headers, reading.file.columns
        sample = reading.file.rows.head(SAMPLE_ROWS)[list(found)].astype(object).fillna("")
        context = {
            "parts": reading.parts,
            "notices": reading.notices,
            "found": found,
            "sample": list(sample.itertuples()),
        }
    except MissingColumnsError as error:
        context, headers, found = {"error": error}, error.headers, error.found
    except InputError as error:
        context = {"error": error}
    if headers:
        context["form"] = ColumnsForm(wanted=COLUMN_NAMES[upload.kind], headers=headers, initial=found)
    return show(
        request,
        "uploads/preview.html",
        title="Preview",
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
def confirm(request: Request, upload: Upload) -> Assignment:
    filled = uploads.confirm(request.member, upload)
    messages.success(request, f"Imported into {', '.join(map(str, filled))}.")
    return upload.assignment if upload.assignment in filled else filled[0]
