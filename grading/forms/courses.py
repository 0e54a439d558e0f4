"""Courses and assignments."""

from django import forms

from grading.forms.base import RegistryRadios
from grading.models import Assignment, Course, Role
from mechanisms.models import MODELS
from mechanisms.selection import RULES


class CourseForm(forms.ModelForm):
    class Meta:
        model = Course
        fields = ["title", "term"]


class InvitationForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices, initial=Role.TA)


class AssignmentForm(forms.ModelForm):
    class Meta:
        model = Assignment
        fields = ["title", "scale_low", "scale_high"]
        help_texts = {"scale_high": "Of a whole review: the sum over its criteria."}


class GradingSettingsForm(forms.ModelForm):
    class Meta:
        model = Assignment
        fields = ["tolerance", "model", "rule", "random_share"]
        widgets = {"model": RegistryRadios(MODELS), "rule": RegistryRadios(RULES)}


class ToleranceForm(forms.ModelForm):
    class Meta:
        model = Assignment
        fields = ["tolerance"]
