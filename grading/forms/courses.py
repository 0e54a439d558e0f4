"""Courses and their people."""

from django import forms

from grading.forms.base import RegistryRadios
from grading.models import Course, Member, Role
from mechanisms.metagrading import MECHANISMS


class CourseForm(forms.ModelForm):
    class Meta:
        model = Course
        fields = ["title", "term"]


class MechanismForm(forms.ModelForm):
    class Meta:
        model = Course
        fields = ["bias_correction", "mechanism"]
        widgets = {"mechanism": RegistryRadios(MECHANISMS)}


class InvitationForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices, initial=Role.STUDENT)


class NewMemberForm(forms.ModelForm):
    class Meta:
        model = Member
        fields = ["identifier", "name", "email", "role", "section", "group"]


class MemberForm(forms.ModelForm):
    class Meta:
        model = Member
        fields = ["name", "email", "role", "section", "group", "is_active"]
        help_texts = {
            "is_active": "Untick to drop them. Their work is kept, and their unfinished reviews go to others."
        }


class ConflictForm(forms.Form):
    other = forms.CharField(label="The other student's ID or email", max_length=254)


class QualityForm(forms.Form):
    quality = forms.FloatField(
        label="Override the quality, 0 to 100",
        required=False,
        min_value=0,
        max_value=100,
        help_text="Empty undoes the override.",
    )
