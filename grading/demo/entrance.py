"""Entering the demo without a password. These routes exist only in a demo installation."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path

from grading.models import Budget, Installation, User
from grading.views.accounts import sign_in
from grading.views.base import Request, show

ROLES = {"instructor": "instructor", "ta": "TA", "student": "student", "admin": "department admin"}


def username_for(role: str) -> str:
    return f"{role}@demo.invalid"


def choose(request: Request) -> HttpResponse:
    return show(request, "accounts/demo.html", title="Try Secondmark", roles=ROLES.items())


def enter(request: Request, role: str) -> HttpResponse:
    if not Installation.objects.filter(is_demo=True).exists():
        raise Http404
    user = get_object_or_404(User, username=username_for(role))
    sign_in(request, user)
    member = user.memberships.order_by("pk").first()
    return redirect(member.course if member else Budget.objects.first() or "home")


urlpatterns = [path("demo", choose, name="demo"), path("demo/<slug:role>", enter, name="demo-enter")]
