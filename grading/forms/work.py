"""Handing in work."""

from typing import Any

from django import forms

from gradefiles.work import ACCEPTED, MAX_FILE_BYTES
from grading.actions.attachments import MOST_FILES
from grading.forms.base import SeveralFilesField, SeveralFilesInput, text_area
from grading.models import Assignment, Submission, WorkFormat
from grading.models.fields import MAX_TEXT


class WorkForm(forms.Form):
    text = text_area("Text", MAX_TEXT, rows=10, required=False, help_text="Markdown works.")
    files = SeveralFilesField(  # type: ignore[assignment]
        required=False,
        widget=SeveralFilesInput({"accept": ",".join(ACCEPTED)}),
        help_text=f"PDF, Word, images, text or code. Up to {MOST_FILES} files of {MAX_FILE_BYTES // 10**6} MB each.",
    )


class SubmissionForm(WorkForm):
    keep = forms.TypedMultipleChoiceField(
        label="Keep these files", coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )
    replaces = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(
        self, *arguments: Any, assignment: Assignment, submission: Submission | None, **named: Any
    ) -> None:
        super().__init__(*arguments, **named)
        kept = list(submission.attachments.values_list("pk", "name")) if submission else []
        self.fields["keep"].choices = kept  # type: ignore[attr-defined]
        if submission:
            self.initial = {
                "text": submission.text,
                "keep": [pk for pk, _ in kept],
                "replaces": submission.receipt,
            }
        if not kept:
            del self.fields["keep"]
        if assignment.work_format != WorkFormat.EITHER:
            del self.fields["files" if assignment.work_format == WorkFormat.TEXT else "text"]
