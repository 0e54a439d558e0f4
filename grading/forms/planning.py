"""The planner's question, and a department's forms."""

from typing import Any

from django import forms

from grading.forms.base import RegistryRadios
from grading.models import Budget, Course
from mechanisms.planning import question as limits
from mechanisms.planning.goals import DEFAULT_GOAL, GOALS

ENTRIES: dict[str, dict[str, Any]] = {
    "hours": {"label": "Staff hours", "min_value": 0},
    "money": {"label": "Or money", "min_value": 0},
    "hourly_rate": {"label": "Hourly rate", "min_value": 0.01},
    "target_error": {
        "label": "Error to reach, in points",
        "min_value": 0,
        "help_text": "Finds the fewest hours that reach it.",
    },
    "minutes": {"label": "Minutes a grading", "min_value": 0.1, "max_value": limits.MOST_MINUTES},
    "students": {"label": "Students", "min_value": 2, "max_value": limits.MOST_STUDENTS},
    "reviews_per_student": {
        "label": "Reviews by each",
        "min_value": 1,
        "max_value": limits.MOST_REVIEWS_EACH,
    },
    "appeals_percent": {"label": "Appeals, %", "min_value": 0, "max_value": 100},
    "unreviewed_percent": {"label": "Unreviewed, %", "min_value": 0, "max_value": 100},
}
"""The numbers of a question, for the form and the API alike. All may be left out."""
WHOLE_NUMBERS = ("students", "reviews_per_student")


class PlanForm(forms.Form):
    goal = forms.ChoiceField(
        label="What matters most", choices=GOALS.choices, initial=DEFAULT_GOAL, widget=RegistryRadios(GOALS)
    )

    def __init__(self, *arguments: Any, defaults: dict[str, Any], **named: Any) -> None:
        """`defaults` are shown in the fields that are empty, since they are what will be used."""
        super().__init__(*arguments, **named)
        for name, options in ENTRIES.items():
            kind = forms.IntegerField if name in WHOLE_NUMBERS else forms.FloatField
            self.fields[name] = kind(required=False, **options)
            if defaults.get(name) is not None:
                self.fields[name].widget.attrs["placeholder"] = f"{round(defaults[name], 2):g}"


class ChoiceForm(forms.Form):
    choice = forms.IntegerField()
    asked = forms.IntegerField()


class DepartmentForm(forms.Form):
    name = forms.CharField(max_length=200)


class AdminForm(forms.Form):
    email = forms.EmailField(label="Email of someone who has an account", max_length=150)


class CourseChoice(forms.ModelChoiceField):
    def label_from_instance(self, course: Any) -> str:
        return f"{course} ({course.term})" if course.term else str(course)


class PlacementForm(forms.Form):
    course = CourseChoice(
        Course.objects.filter(department=None).order_by("title"), label="A course with no department"
    )


class BudgetForm(forms.ModelForm):
    hours = forms.FloatField(label="Staff hours", min_value=0, required=False)
    money = forms.FloatField(
        label="Or money", min_value=0, required=False, help_text="Leave the hours empty."
    )

    field_order = ["term", "hours", "money", "hourly_rate", "minutes"]

    class Meta:
        model = Budget
        fields = ["term", "hourly_rate", "minutes"]

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        if self.instance.pk:
            del self.fields["term"]
            self.initial["hours"] = self.instance.hours


class ShareForm(forms.Form):
    hours = forms.FloatField(min_value=0, required=False)
