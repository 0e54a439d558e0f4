"""Uploading a table, and saying which column is which."""

from collections.abc import Sequence
from typing import Any

from django import forms

from grading.models import UploadKind


class TableForm(forms.Form):
    file = forms.FileField(
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}), help_text="CSV, TSV or XLSX."
    )


class UploadForm(TableForm):
    kind = forms.ChoiceField(
        label="It holds",
        choices=[(kind.value, kind.label) for kind in (UploadKind.REVIEWS, UploadKind.STAFF)],
    )


class ColumnsForm(forms.Form):
    def __init__(self, *arguments: Any, wanted: Sequence[str], headers: Sequence[str], **named: Any) -> None:
        super().__init__(*arguments, **named)
        choices = [("", "Not in this file"), *((header, header) for header in headers)]
        for name in wanted:
            self.fields[name] = forms.ChoiceField(choices=choices, required=False)
