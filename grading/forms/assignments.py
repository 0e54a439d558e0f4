"""An assignment's settings."""

from typing import Any

from django import forms
from django.utils import timezone

from grading.forms.base import MomentInput, RegistryRadios
from grading.models import Assignment, Extension, Member
from mechanisms.allocation import ALLOCATORS
from mechanisms.models import MODELS
from mechanisms.selection import RULES

DEADLINES = ["submission_deadline", "review_deadline", "appeal_deadline"]


class InViewersZone(forms.ModelForm):
    """Says which time zone its dates are in."""

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        for field in self.fields.values():
            if isinstance(field, forms.DateTimeField):
                field.widget = MomentInput()
                field.label = f"{field.label} ({timezone.get_current_timezone_name()})"

    def clean(self) -> dict[str, Any]:
        """The inputs drop seconds, so a date that was left alone keeps its own."""
        for name, value in self.cleaned_data.items():
            stored = self.initial.get(name)
            if (
                isinstance(self.fields[name], forms.DateTimeField)
                and stored
                and stored.replace(second=0, microsecond=0) == value
            ):
                self.cleaned_data[name] = stored
        return self.cleaned_data


class ImportedAssignmentForm(forms.ModelForm):
    class Meta:
        model = Assignment
        fields = ["title", "scale_low", "scale_high"]
        help_texts = {"scale_high": "Of a whole review: the sum over its criteria."}


class AssignmentForm(InViewersZone):
    class Meta:
        model = Assignment
        fields = [
            *("title", "instructions", "work_format", "is_group_work", "opens_at", *DEADLINES),
            *("grace_minutes", "accepts_late", "reviews_per_student", "allocator", "within_sections"),
        ]
        widgets = {"instructions": forms.Textarea({"rows": 6}), "allocator": RegistryRadios(ALLOCATORS)}


class GradingSettingsForm(forms.ModelForm):
    class Meta:
        model = Assignment
        fields = ["tolerance", "model", "rule", "random_share"]
        widgets = {"model": RegistryRadios(MODELS), "rule": RegistryRadios(RULES)}


class ToleranceForm(forms.ModelForm):
    class Meta:
        model = Assignment
        fields = ["tolerance"]


class CopyForm(forms.Form):
    def __init__(self, *arguments: Any, member: Member, **named: Any) -> None:
        super().__init__(*arguments, **named)
        own = Member.objects.filter(user=member.user, role=member.role, is_active=True).select_related(
            "course"
        )
        field = forms.ModelChoiceField(own, label="Copy into", initial=member, empty_label=None)
        field.label_from_instance = lambda place: f"{place.course} {place.course.term}"  # type: ignore[method-assign, assignment]
        self.fields["into"] = field


class ExtensionForm(InViewersZone):
    class Meta:
        model = Extension
        fields = DEADLINES
