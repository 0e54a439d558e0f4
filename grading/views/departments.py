"""Departments and their term budgets, for their admins and the site's."""

from collections.abc import Callable
from copy import copy
from functools import partial, wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from grading import budgets
from grading.actions import budgets as budget_actions
from grading.actions import departments
from grading.forms.planning import AdminForm, BudgetForm, DepartmentForm, PlacementForm, ShareForm
from grading.jobs import runner
from grading.models import Budget, Department, Invitation
from grading.views.base import Request, View, form_page, posted, reasons, show, values_of
from mechanisms.errors import InputError


def _page(view: View) -> View:
    """Turns the address into its department, or into that department's budget."""

    @never_cache
    @login_required
    @wraps(view)
    def fetching(request: Any, pk: int, budget: int | None = None, **rest: Any) -> Any:
        return view(request, budgets.fetch(request.user, pk, budget), **rest)

    return fetching


def _button(view: Callable[..., Any]) -> View:
    """`_page` for a POST, which leads back to the department or the budget unless the view says where."""

    @require_POST
    @_page
    @wraps(view)
    def pressing(request: Request, thing: Department | Budget, **rest: Any) -> HttpResponse:
        try:
            return redirect(view(request, thing, **rest) or thing)
        except (InputError, ValidationError) as error:
            messages.error(request, " ".join(reasons(error)))
            return redirect(thing)

    return pressing


@never_cache
@login_required
def index(request: Request) -> HttpResponse:
    return form_page(
        request,
        DepartmentForm(**posted(request)),
        partial(departments.create_department, request.user),
        "departments/index.html",
        title="Departments",
        departments=budgets.departments_of(request.user),
    )


@_page
def department_page(request: Request, department: Department) -> HttpResponse:
    courses = department.courses.order_by("term", "title")
    budgeted = {"", *(term.lower() for term in department.budgets.values_list("term", flat=True))}
    terms = [
        course.term for course in department.courses.order_by("pk") if course.term.lower() not in budgeted
    ]
    return form_page(
        request,
        BudgetForm(**posted(request), initial={"term": terms[-1] if terms else ""}),
        partial(budget_actions.create_budget, request.user, department),
        "departments/department.html",
        title=department.name,
        department=department,
        courses=courses,
        budgets=department.budgets.order_by("-pk"),
        admins=department.admins.order_by("name"),
        invitations=Invitation.valid().filter(department=department) if request.user.is_superuser else (),
        admin_form=AdminForm(),
        placement_form=PlacementForm(),
    )


@_button
def add_admin(request: Request, department: Department) -> None:
    departments.require_site_admin(request.user)
    user = departments.add_admin(request.user, department, **values_of(AdminForm(request.POST)))
    messages.success(request, f"{user} is an admin of this department.")


@_button
def remove_admin(request: Request, department: Department, number: int) -> None:
    departments.remove_admin(request.user, department, number)


@_button
def invite_admin(request: Request, department: Department) -> None:
    departments.invite_admin(request.user, department)


@_button
def revoke_invitation(request: Request, department: Department, number: int) -> None:
    departments.revoke_invitation(request.user, department, number)


@_button
def add_course(request: Request, department: Department) -> None:
    departments.require_site_admin(request.user)
    departments.place_course(request.user, values_of(PlacementForm(request.POST))["course"], department)


@_button
def remove_course(request: Request, department: Department, number: int) -> None:
    departments.place_course(request.user, get_object_or_404(department.courses, pk=number), None)


@_page
def budget_page(request: Request, budget: Budget) -> HttpResponse:
    job = runner.find(budget_actions.JOB, budget.pk)
    totals = budgets.Totals(budgets.lines(budget.assignments(), budget))
    return show(
        request,
        "departments/budget.html",
        title=f"{budget.department}: {budget.term}",
        budget=budget,
        job=job,
        totals=totals,
        cost=budget.hourly_rate
        and {"budget": budget.hours * budget.hourly_rate, "spent": totals.spent * budget.hourly_rate},
        unshared=sum(line.share is None for line in totals.lines),
    )


@_page
def edit_budget(request: Request, budget: Budget) -> HttpResponse:
    form = BudgetForm(**posted(request), instance=copy(budget))
    act = partial(budget_actions.update_budget, request.user, budget)
    return form_page(request, form, act, title=f"The budget for {budget.term}")


@_button
def delete_budget(request: Request, budget: Budget) -> str:
    budget_actions.delete_budget(request.user, budget)
    return reverse("department", args=[budget.department_id])


@_button
def split_again(request: Request, budget: Budget) -> None:
    budget_actions.split_again(request.user, budget)


@_button
def cancel_split(request: Request, budget: Budget) -> None:
    budget_actions.cancel_split(request.user, budget)


@_button
def fix_share(request: Request, budget: Budget, number: int) -> None:
    share = get_object_or_404(budget.shares, assignment=number)
    budget_actions.fix_share(request.user, share, **values_of(ShareForm(request.POST)))
