"""Giving a score: by the rubric where there is one, and otherwise as a total."""

from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any, cast

from django import forms
from django.http import QueryDict

from grading import rubrics
from grading.forms.base import text_area
from grading.models import Assignment, GradeStatus, ReviewState
from grading.models.fields import MAX_COMMENT


class TotalForm(forms.Form):
    def __init__(self, *arguments: Any, assignment: Assignment, **named: Any) -> None:
        super().__init__(*arguments, **named)
        low, high = assignment.scale
        self.fields["score"] = forms.FloatField(
            label=f"Your grade, {low:g} to {high:g}", min_value=low, max_value=high
        )

    def values(self) -> dict[str, Any]:
        return self.cleaned_data


class LevelRadios(forms.RadioSelect):
    template_name = "forms/level_radios.html"

    def __init__(self, levels: list[rubrics.Level]) -> None:
        super().__init__()
        self.levels = levels

    def create_option(
        self, name: str, value: Any, label: Any, selected: bool, index: int, *rest: Any, **named: Any
    ) -> dict[str, Any]:
        return super().create_option(name, value, label, selected, index, *rest, **named) | {
            "level": self.levels[index]
        }


class RubricForm(forms.Form):
    template_name = "forms/rubric.html"
    comment = text_area("Overall comment", MAX_COMMENT, required=False)
    rubric_version = forms.IntegerField(widget=forms.HiddenInput, required=False)

    def __init__(
        self, *arguments: Any, assignment: Assignment, answers: Mapping[str, Any] | None = None, **named: Any
    ) -> None:
        super().__init__(*arguments, **named)
        assert assignment.rubric
        self.criteria: rubrics.Criteria = assignment.rubric.criteria
        given = (
            rubrics.Answers(**{name: answers[name] for name in rubrics.Answers._fields})
            if answers
            else rubrics.Answers()
        )
        self.initial["comment"] = given.comment
        for criterion in self.criteria:
            key, score = criterion["key"], given.criterion_scores.get(criterion["key"])
            self.fields[f"score-{key}"] = _score_field(
                criterion, initial=None if score is None else float(score)
            )
            comment = given.criterion_comments.get(key)
            self.fields[f"comment-{key}"] = text_area(
                f"Comment on {criterion['title']}", MAX_COMMENT, 2, required=False, initial=comment
            )
        self.initial["rubric_version"] = assignment.rubric.version
        if self.is_bound:
            self._blank_stale_scores(assignment)

    def _blank_stale_scores(self, assignment: Assignment) -> None:
        """A page that was opened before the rubric changed sends scores that now mean something else."""
        shown, current = self.data.get("rubric_version", ""), str(self.initial["rubric_version"])
        if shown in ("", current):
            return
        versions = {
            str(number): criteria
            for number, criteria in assignment.rubrics.values_list("version", "criteria")
        }
        self.data = data = copy(cast(QueryDict, self.data))
        data["rubric_version"] = current
        for key in rubrics.changed_keys(versions.get(shown, []), self.criteria):
            data[f"score-{key}"] = ""
            self.fields[f"score-{key}"].error_messages["required"] = (
                "Staff have just changed this criterion. Score it again."
            )

    def rows(self) -> Iterator[tuple[rubrics.Criterion, Any, Any]]:
        return (
            (each, self[f"score-{each['key']}"], self[f"comment-{each['key']}"]) for each in self.criteria
        )

    def answers(self) -> rubrics.Answers:
        """Whatever was filled in validly, which is all that a draft needs."""
        self.is_valid()
        values, keys = self.cleaned_data, [criterion["key"] for criterion in self.criteria]
        return rubrics.Answers(
            {key: values[f"score-{key}"] for key in keys if f"score-{key}" in values},
            {key: values[f"comment-{key}"] for key in keys if f"comment-{key}" in values},
            values.get("comment", ""),
        )

    def values(self) -> dict[str, Any]:
        return {"answers": self.answers()}


class ReviewForm(RubricForm):
    version = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=2**31 - 1)


class ShownSuggestionForm(forms.Form):
    submission = forms.IntegerField()
    reason = forms.CharField(max_length=500)


class ReportForm(forms.Form):
    problem = forms.ChoiceField(
        label="What is wrong?",
        choices=[
            (ReviewState.BROKEN, "A file is broken or unreadable"),
            (ReviewState.CONFLICT, "I know whose work this is"),
        ],
    )
    details = text_area("Anything that staff should know", 2000, rows=2, required=False)


class OverrideForm(forms.Form):
    status = forms.ChoiceField(choices=GradeStatus.choices)
    points = forms.FloatField(required=False)
    reason = text_area("Reason, which the student sees", MAX_COMMENT, rows=2, required=False)


class AppealForm(forms.Form):
    reason = text_area("Why should staff look again?", MAX_COMMENT)


class DecisionForm(forms.Form):
    new_points = forms.FloatField(
        label="New grade", required=False, help_text="Leave empty to keep the grade."
    )
    response = text_area("Your answer to the student", MAX_COMMENT)


def check_form(assignment: Assignment, own: Any = None, **bound: Any) -> TotalForm | RubricForm:
    """For a staff grade, starting from the member's `own` earlier one."""
    if assignment.rubric:
        return RubricForm(
            assignment=assignment, answers=own and rubrics.answers_given(own, assignment.rubric), **bound
        )
    return TotalForm(assignment=assignment, initial={"score": own and own.score}, **bound)


def _score_field(criterion: rubrics.Criterion, initial: float | None) -> forms.Field:
    if criterion["levels"]:
        choices = [(float(level["points"]), level["label"]) for level in criterion["levels"]]
        return forms.TypedChoiceField(
            choices=choices, coerce=float, widget=LevelRadios(criterion["levels"]), initial=initial
        )
    label = f"Points for {criterion['title']}, 0 to {criterion['points']:g}"
    return forms.FloatField(label=label, min_value=0, max_value=criterion["points"], initial=initial)
