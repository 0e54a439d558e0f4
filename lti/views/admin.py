"""The site administrator's pages."""

from copy import copy
from functools import partial, wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from grading.models import Department
from grading.views.base import Request, View, form_page, posted, show
from lti import configuration, keys
from lti.actions import registrations
from lti.forms import DepartmentForm, RegistrationForm
from lti.models import Deployment, Registration, RegistrationInvitation
from lti.views.base import our_origin

HOSTED_CANVAS = {
    "issuer": configuration.CANVAS_ISSUERS[0],
    "auth_url": "https://sso.canvaslms.com/api/lti/authorize_redirect",
    "token_url": "https://sso.canvaslms.com/login/oauth2/token",
    "jwks_url": "https://sso.canvaslms.com/api/lti/security/jwks",
}


def for_admins(view: View) -> View:
    @never_cache
    @login_required
    @wraps(view)
    def checking(request: Request, **rest: Any) -> HttpResponseBase:
        registrations.require_admin(request.user)
        return view(request, **rest)

    return checking


@for_admins
def platforms(request: Request) -> HttpResponse:
    return show(
        request,
        "lti/platforms.html",
        title="Canvas and Moodle",
        registrations=Registration.objects.select_related("department")
        .annotate(courses=Count("contexts"))
        .order_by("name"),
        invitations=RegistrationInvitation.valid().select_related("department").order_by("pk"),
        form=DepartmentForm(),
        keys=keys.published(),
        endpoints=configuration.endpoints(our_origin(request)),
    )


@require_POST
@for_admins
def invite(request: Request) -> HttpResponse:
    form = DepartmentForm(request.POST)
    if form.is_valid():
        registrations.invite(**form.cleaned_data)
    return redirect("lti-platforms")


@require_POST
@for_admins
def withdraw(request: Request, pk: int) -> HttpResponse:
    registrations.withdraw(get_object_or_404(RegistrationInvitation, pk=pk))
    return redirect("lti-platforms")


@for_admins
def add(request: Request) -> HttpResponse:
    form = RegistrationForm(**posted(request), initial=HOSTED_CANVAS)
    intro = "The addresses start as those of Canvas hosted by Instructure. Replace them for any other LMS."
    act = partial(registrations.register, Registration())
    return form_page(request, form, act, title="Register an LMS by hand", intro=intro, submit="Register")


@for_admins
def edit(request: Request, pk: int) -> HttpResponse:
    registration = get_object_or_404(Registration, pk=pk)

    def save(**changes: Any) -> None:
        registrations.update(registration, **changes)
        messages.success(request, "Saved.")

    return form_page(
        request,
        RegistrationForm(**posted(request), instance=copy(registration)),
        save,
        "lti/registration.html",
        title=registration.name,
        platform=registration,
        deployments=registration.deployments.annotate(courses=Count("contexts")).order_by("pk"),
        departments=list(Department.objects.order_by("name")),
        endpoints=configuration.endpoints(our_origin(request)),
    )


@require_POST
@for_admins
def place(request: Request, pk: int) -> HttpResponse:
    deployment, form = get_object_or_404(Deployment, pk=pk), DepartmentForm(request.POST)
    if form.is_valid():
        registrations.place_deployment(deployment, **form.cleaned_data)
        messages.success(request, "Saved.")
    return redirect(deployment.registration)


@require_POST
@for_admins
def rotate(request: Request) -> HttpResponse:
    keys.rotate(withdraw_old="withdraw" in request.POST)
    messages.success(request, "Secondmark now signs with a new key.")
    return redirect("lti-platforms")
