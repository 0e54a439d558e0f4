"""Editing a rubric."""

import re
from typing import Any

from django import forms

from grading import rubrics
from grading.forms.base import text_area

_LEVEL = re.compile(r"(\d+(?:[.,]\d+)?)[\s:=-]+([^:]+)(?::(.*))?")


class CriterionForm(forms.Form):
    key = forms.SlugField(required=False, max_length=32, widget=forms.HiddenInput)
    title = forms.CharField(max_length=200)
    description = text_area("What to look for", 2000, rows=2, required=False)
    levels = text_area(
        "Levels",
        10_000,
        rows=5,
        required=False,
        help_text="One a line: points, a name, and after a colon a description. For example, 4 Strong: every claim has evidence.",
    )
    points = forms.FloatField(label="Points, if there are no levels", required=False, min_value=0)

    def clean_levels(self) -> list[rubrics.Level]:
        levels = []
        for line in filter(None, map(str.strip, self.cleaned_data["levels"].splitlines())):
            if not (parts := _LEVEL.fullmatch(line)):
                raise forms.ValidationError(f"“{line}” should start with its points, followed by a name.")
            points = float(parts[1].replace(",", "."))
            levels.append(
                rubrics.Level(points=points, label=parts[2].strip(), description=(parts[3] or "").strip())
            )
        return levels


class BaseRubricForm(forms.BaseFormSet):
    def add_fields(self, form: Any, index: int | None) -> None:
        super().add_fields(form, index)
        form.fields["ORDER"].label, form.fields["DELETE"].label = "Position", "Remove this criterion"

    def criteria(self) -> list[dict[str, Any]]:
        return [form.cleaned_data for form in self.ordered_forms]


def rubric_form(criteria: rubrics.Criteria, data: Any = None) -> Any:
    factory = forms.formset_factory(
        CriterionForm,
        BaseRubricForm,
        extra=0,
        can_order=True,
        can_delete=True,
        max_num=rubrics.MOST_CRITERIA,
        absolute_max=rubrics.MOST_CRITERIA,
    )
    return factory(
        data, initial=[{**criterion, "levels": _as_lines(criterion["levels"])} for criterion in criteria]
    )


def _as_lines(levels: list[rubrics.Level]) -> str:
    return "\n".join(
        f"{level['points']:.10g} {level['label']}: {level['description']}".removesuffix(": ")
        for level in levels
    )
