"""Choosing an assignment, and describing a platform."""

from typing import Any

from django import forms

from grading.models import Course, Department
from lti import addresses
from lti.models import Registration


class ChoiceForm(forms.Form):
    def __init__(self, *arguments: Any, course: Course, may_create: bool, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.fields["assignment"] = forms.ModelChoiceField(
            course.assignments.all(),
            required=not may_create,
            empty_label="A new assignment" if may_create else None,
        )
        if may_create:
            self.fields["title"] = forms.CharField(
                label="Title, if it is new", max_length=200, required=False
            )

    def clean(self) -> dict[str, Any]:
        if not self.errors and not (self.cleaned_data["assignment"] or self.cleaned_data.get("title")):
            self.add_error("title", "Give the new assignment a title.")
        return self.cleaned_data


class DepartmentForm(forms.Form):
    department = forms.ModelChoiceField(
        Department.objects.order_by("name"), required=False, empty_label="None"
    )


class LinesField(forms.CharField):
    widget = forms.Textarea({"rows": 2})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return super().clean(value).split()


class RegistrationForm(forms.ModelForm):
    sites = LinesField(
        label="Addresses of the LMS",
        max_length=4000,
        help_text="Where people open it, such as https://canvas.example.edu, one a line. These may show us in a frame.",
    )
    deployments = LinesField(
        label="Add deployment IDs", max_length=4000, required=False, help_text="One a line."
    )

    class Meta:
        model = Registration
        fields = [
            *("name", "family", "issuer", "client_id", "auth_url", "token_url", "jwks_url", "token_audience"),
            *("sites", "deployments", "accepts_new_deployments", "department", "is_active"),
        ]

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.fields["department"].empty_label = "None"  # type: ignore[attr-defined]

    def clean_sites(self) -> list[str]:
        for site in self.cleaned_data["sites"]:
            addresses.validate_address(site)
        return addresses.origins_of(self.cleaned_data["sites"])

    def clean_deployments(self) -> list[str]:
        if any(len(each) > 255 for each in self.cleaned_data["deployments"]):
            raise forms.ValidationError("A deployment ID has at most 255 characters.")
        return self.cleaned_data["deployments"]
