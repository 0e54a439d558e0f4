"""Setting a term's budget, splitting it and adjusting the split."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F

from grading import live
from grading.actions.base import apply
from grading.budgets import departments_of, lines
from grading.jobs import runner
from grading.models import Budget, Department, Share, User
from mechanisms.errors import InputError
from mechanisms.planning.department import split_hours
from mechanisms.planning.question import LARGEST_AMOUNT

JOB = "budget"


def audience(budget_id: int) -> str:
    return f"budget.{budget_id}"


def announce(budget_id: int) -> None:
    """Tells the admins' open pages that there is something new."""
    budget = Budget.objects.filter(pk=budget_id)
    budget.update(revision=F("revision") + 1)
    for revision in budget.values_list("revision", flat=True):
        live.send_on_commit(audience(budget_id), {"type": "changed", "revision": revision})


@transaction.atomic
def create_budget(admin: User, department: Department, **fields: Any) -> Budget:
    """Starts its first split. `money` may stand in for `hours`."""
    _require(admin, department)
    Department.objects.select_for_update(no_key=True).get(pk=department.pk)
    budget = Budget(department=department)
    if department.budgets.filter(term__iexact=fields.get("term", "")).exists():
        raise InputError("That term has a budget already. Change that one instead.")
    apply(budget, _in_hours(budget, fields))
    runner.request(JOB, budget.pk, None)
    return budget


def update_budget(admin: User, budget: Budget, **changes: Any) -> Budget:
    """New hours are split at once, and refused if they do not cover what is committed. New minutes take a job."""
    with _changing(admin, budget):
        changed = apply(budget, _in_hours(budget, changes))
        job = runner.find(JOB, budget.pk)
        if "minutes" in changed or job is None or job.state != "done":
            runner.request(JOB, budget.pk, None)
        if "minutes" not in changed:
            _split(budget)
    return budget


def delete_budget(admin: User, budget: Budget) -> None:
    """Plans stay in force, and its courses no longer have a limit."""
    _require(admin, budget.department)
    with transaction.atomic():
        budget_id = budget.pk
        budget.delete()
        runner.cancel(JOB, budget_id)


def split_again(admin: User, budget: Budget) -> None:
    """With the courses' assignments, class sizes, fitted parameters and grading times as they are now."""
    with _changing(admin, budget):
        runner.request(JOB, budget.pk, None)


def cancel_split(admin: User, budget: Budget) -> None:
    with _changing(admin, budget):
        runner.cancel(JOB, budget.pk)


def fix_share(admin: User, share: Share, hours: float | None) -> None:
    """Sets an assignment's hours by hand, or with None leaves them to the split. The others make room."""
    budget = share.budget
    with _changing(admin, budget):
        if hours is not None:
            if not 0 <= hours <= LARGEST_AMOUNT:
                raise InputError("Give the hours as a number, 0 or more.")
            for line in lines(budget.assignments().filter(pk=share.assignment_id), budget):
                if hours < round(line.committed, 2):
                    raise InputError(f"{line.committed:,.2f} of its hours are planned or spent already.")
        budget.shares.filter(pk=share.pk).update(is_fixed=hours is not None, hours=hours or 0)
        _split(budget)


@transaction.atomic
def store_shares(run: runner.Run, shares: list[Share]) -> None:
    """Replaces the curves and splits by them. Hours that were fixed by hand stay."""
    budget = Budget.objects.select_for_update(no_key=True).filter(pk=run.subject).first()
    if budget is None or not run.held().exists():
        raise runner.Superseded
    current = set(budget.assignments().values_list("pk", flat=True))
    shares = [share for share in shares if share.assignment_id in current]
    kept = [share.assignment_id for share in shares]
    budget.shares.exclude(assignment__in=kept).delete()
    Share.objects.filter(assignment__in=kept).exclude(budget=budget).delete()
    fields = ["minutes", "curve", "has_own_parameters"]
    Share.objects.bulk_create(
        shares, update_conflicts=True, unique_fields=["assignment"], update_fields=fields
    )
    _split(budget)


def _split(budget: Budget) -> None:
    every = lines(budget.assignments(), budget)
    sharing = [(line.share, line.demand) for line in every if line.share]
    unshared = sum(line.committed for line in every if not line.share)
    for (share, _), hours in zip(
        sharing, split_hours(budget.hours, [demand for _, demand in sharing], unshared), strict=True
    ):
        share.hours = hours
    Share.objects.bulk_update([share for share, _ in sharing], ["hours"])


def _in_hours(budget: Budget, fields: dict[str, Any]) -> dict[str, Any]:
    if (money := fields.pop("money", None)) is None:
        if fields.get("hours", budget.hours) is None:
            raise InputError("Give the budget, in staff hours or in money.")
        return fields
    if fields.get("hours") is not None:
        raise InputError("Give the budget in hours or in money, not both.")
    if not (rate := fields.get("hourly_rate", budget.hourly_rate)):
        raise InputError("A budget in money needs the hourly rate.")
    return fields | {"hours": money / rate}


@contextmanager
def _changing(admin: User, budget: Budget) -> Iterator[None]:
    _require(admin, budget.department)
    with transaction.atomic():
        budget.refresh_from_db(from_queryset=Budget.objects.select_for_update(no_key=True))
        yield
        announce(budget.pk)


def _require(admin: User, department: Department) -> None:
    if not departments_of(admin).filter(pk=department.pk).exists():
        raise PermissionDenied("Only this department's admins can do that.")
