"""Changing a password, and resetting a forgotten one by mail."""

from django.conf import settings
from django.contrib.auth import views as auth
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.urls import reverse_lazy

change = auth.PasswordChangeView.as_view(
    template_name="form_page.html", success_url=reverse_lazy("account"), title="Change password"
)
sent = auth.PasswordResetDoneView.as_view(template_name="registration/sent.html")
reset = auth.PasswordResetConfirmView.as_view(
    template_name="registration/reset.html", success_url=reverse_lazy("login")
)
_ask = auth.PasswordResetView.as_view(
    template_name="form_page.html",
    email_template_name="registration/reset.txt",
    subject_template_name="registration/reset_subject.txt",
    extra_context={"submit": "Mail me a link"},
)


def forgot(request: HttpRequest) -> HttpResponseBase:
    if not settings.SENDS_MAIL:
        raise Http404
    return _ask(request)
