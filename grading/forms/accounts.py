"""Signing in, signing up and one's own account."""

from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest

from grading.forms.base import LongSelect
from grading.models import User
from grading.models.fields import time_zone_choices


def attempted_username(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """What failed sign-ins are counted against."""
    return User.normalize_username((credentials or request.POST).get("username", ""))


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "That email and password do not match."
    }

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.fields["username"].label = "Email"

    def clean_username(self) -> str:
        return User.normalize_username(self.cleaned_data["username"])


class SignUpForm(forms.Form):
    name = forms.CharField(
        label="Your name", max_length=200, widget=forms.TextInput({"autocomplete": "name"})
    )
    email = forms.EmailField(max_length=150, widget=forms.EmailInput({"autocomplete": "email"}))
    password = forms.CharField(
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="At least 10 characters.",
    )

    def clean_email(self) -> str:
        email = User.normalize_username(self.cleaned_data["email"])
        if User.objects.filter(username=email).exists():
            raise forms.ValidationError(
                "There is an account with this address. Sign in, then open the link again."
            )
        return email

    def new_user(self) -> User:
        values = self.cleaned_data
        user = User(username=values["email"], email=values["email"], name=values["name"])
        user.set_password(values["password"])
        return user


class ProfileForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["name", "time_zone"]

    time_zone = forms.ChoiceField(
        choices=lambda: [("", "Follow my browser"), *time_zone_choices()], required=False, widget=LongSelect
    )


class TokenForm(forms.Form):
    label = forms.CharField(label="What the token is for", max_length=100)
