"""Giving a score."""

from typing import Any

from django import forms

from grading.models import Assignment


class CheckForm(forms.Form):
    def __init__(self, *arguments: Any, assignment: Assignment, **named: Any) -> None:
        super().__init__(*arguments, **named)
        low, high = assignment.scale
        self.fields["score"] = forms.FloatField(
            label=f"Your grade, {low:g} to {high:g}", min_value=low, max_value=high
        )


class ShownSuggestionForm(forms.Form):
    submission = forms.IntegerField()
    reason = forms.CharField(max_length=500)
