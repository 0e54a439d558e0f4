"""Joining, and one's own account."""

from copy import copy
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from grading.actions import accounts
from grading.forms.accounts import ProfileForm, SignUpForm, TokenForm
from grading.models import Invitation, User
from grading.views.base import Request, form_page, posted, show


def sign_in(request: Request, user: User) -> None:
    login(request, user, backend=settings.AUTHENTICATION_BACKENDS[-1])


@never_cache
def join(request: Request, token: str) -> HttpResponse:
    invitation = Invitation.valid().filter(token=token).first()
    if invitation is None:
        return render(request, "accounts/join.html", {"title": "This link no longer works"}, status=404)
    listed = {"name": invitation.member.name, "email": invitation.member.email} if invitation.member else {}
    form = (forms.Form if request.user.is_authenticated else SignUpForm)(**posted(request), initial=listed)

    def accept(**_: Any) -> Any:
        user = form.new_user() if isinstance(form, SignUpForm) else request.user
        accounts.accept_invitation(user, invitation)
        sign_in(request, user)
        return invitation.course or invitation.department or "home"

    title = f"Join {invitation.course}" if invitation.course else "Welcome to Secondmark"
    return form_page(request, form, accept, "accounts/join.html", title=title, invitation=invitation)


@never_cache
@login_required
def account(request: Request) -> HttpResponse:
    def save(**changes: Any) -> None:
        accounts.update_profile(request.user, **changes)
        messages.success(request, "Saved.")

    form = ProfileForm(**posted(request), instance=copy(request.user))
    return form_page(request, form, save, "accounts/account.html", **_account_context(request))


@never_cache
@require_POST
@login_required
def create_token(request: Request) -> HttpResponse:
    form = TokenForm(request.POST)
    outcome = (
        {"new_key": accounts.create_token(request.user, **form.cleaned_data)}
        if form.is_valid()
        else {"token_form": form}
    )
    return show(
        request,
        "accounts/account.html",
        form=ProfileForm(instance=request.user),
        **_account_context(request) | outcome,
    )


@require_POST
@login_required
def revoke_token(request: Request, pk: int) -> HttpResponse:
    accounts.revoke_token(request.user, pk)
    return redirect("account")


@require_POST
@login_required
def invite_instructor(request: Request) -> HttpResponse:
    accounts.invite_instructor(request.user)
    return redirect("account")


def _account_context(request: Request) -> dict[str, Any]:
    return {
        "title": "Your account",
        "tokens": request.user.api_tokens.order_by("pk"),
        "token_form": TokenForm(),
        "invitations": Invitation.valid().filter(course=None, department=None, makes_admin=False)
        if request.user.is_superuser
        else (),
    }
