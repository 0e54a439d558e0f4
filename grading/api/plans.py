"""An assignment's plan."""

from typing import Any

from rest_framework import serializers

from grading import access, budgets, plans
from grading.actions import plans as actions
from grading.api.answers import Points
from grading.api.base import operation, route
from grading.api.evidence import EvidenceSerializer
from grading.api.supervision import JobSerializer
from grading.forms.planning import ENTRIES, WHOLE_NUMBERS
from grading.jobs import runner
from grading.models import Assignment, Member, Plan
from mechanisms.planning.goals import GOALS


class QuestionSerializer(serializers.Serializer):
    goal = serializers.ChoiceField(GOALS.choices(), required=False)

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            name: (serializers.IntegerField if name in WHOLE_NUMBERS else Points)(
                required=False, allow_null=True, **options
            )
            for name, options in ENTRIES.items()
        }


class PlanChoiceSerializer(serializers.Serializer):
    choice = serializers.IntegerField(
        required=False, help_text="A place in `answer.plans`. By default the recommended."
    )
    asked = serializers.IntegerField(
        required=False, help_text="As you read it. A newer question is then refused."
    )


class StandingSerializer(serializers.Serializer):
    staff_only = serializers.IntegerField()
    staff_only_done = serializers.IntegerField()
    checks = serializers.IntegerField()
    checks_done = serializers.IntegerField()


class OutcomeSerializer(EvidenceSerializer):
    result = serializers.JSONField(
        allow_null=True,
        help_text="`gap` (90%: `low` to `high`) between `checks` staff grades and the estimates made without them. "
        "Its prediction is `applied.check_gap`.",
    )


class PlanSerializer(serializers.Serializer):
    asked = serializers.IntegerField()
    question = serializers.JSONField()
    answer = serializers.JSONField(
        allow_null=True, help_text="As `plan --json` gives it. It sharpens until `is_final`."
    )
    job = JobSerializer(allow_null=True)
    applied = serializers.JSONField(allow_null=True, help_text="The plan in force.")
    standing = StandingSerializer(allow_null=True)
    hours_spent = serializers.FloatField()
    most_hours = serializers.FloatField(
        allow_null=True, help_text="What is left of the course's share, if it has one."
    )
    outcome = OutcomeSerializer(allow_null=True, help_text="Measured at release.")


def _state(assignment: Assignment) -> dict[str, Any] | None:
    # The job first, so that one that is done never comes with an unfinished answer.
    job = runner.find("plan", assignment.pk)
    if not (plan := Plan.objects.filter(assignment=assignment).values().first()):
        return None
    allowed = budgets.allowance(assignment)
    return dict(plan) | {
        "job": job,
        "standing": plans.standing(assignment),
        "hours_spent": (allowed.own if allowed else budgets.line_of(assignment)).spent,
        "most_hours": allowed.most if allowed else None,
        "outcome": runner.find("plan-outcome", assignment.pk),
    }


@operation(Assignment, access.STAFF, gives=PlanSerializer)
def read_plan(member: Member, assignment: Assignment) -> Any:
    """Read the planner's latest answer and the plan in force. 204 means that it was never asked."""
    return _state(assignment)


@operation(Assignment, access.INSTRUCTORS, takes=QuestionSerializer, gives=PlanSerializer, status=202)
def ask(member: Member, assignment: Assignment, **entries: Any) -> Any:
    """Ask the planner.

    Give `hours`, or `money` with `hourly_rate`, or `target_error`. What is left out comes from the course and its
    department. Each round's answer is also sent on the course's websocket.
    """
    actions.ask(member, assignment, **entries)
    return _state(assignment)


@operation(Assignment, access.INSTRUCTORS, gives=PlanSerializer)
def cancel(member: Member, assignment: Assignment) -> Any:
    """Stop the simulation, keeping its answer so far."""
    actions.cancel(member, assignment)
    return _state(assignment)


@operation(Assignment, access.INSTRUCTORS, takes=PlanChoiceSerializer, gives=PlanSerializer)
def apply_plan(member: Member, assignment: Assignment, **choice: int) -> Any:
    """Put a plan in force. It then drives the allocation and the staff queue."""
    actions.apply_plan(member, assignment, **choice)
    return _state(assignment)


@operation(Assignment, access.INSTRUCTORS)
def withdraw(member: Member, assignment: Assignment) -> None:
    """Withdraw the plan in force."""
    actions.withdraw(member, assignment)


routes = [
    route("assignments/<int:pk>/plan", "plan", get=read_plan, post=ask),
    route("assignments/<int:pk>/plan/cancel", "plan-cancel", post=cancel),
    route("assignments/<int:pk>/plan/applied", "plan-applied", put=apply_plan, delete=withdraw),
]
