"""Departments and their term budgets."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from grading import budgets
from grading.actions import budgets as budget_actions
from grading.actions import departments
from grading.api.answers import Points
from grading.api.base import operation, route
from grading.api.supervision import JobSerializer
from grading.jobs import runner
from grading.models import Budget, Course, Department, Invitation, User
from grading.views.base import public_url


class DepartmentAdminSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(read_only=True)
    email = serializers.EmailField(max_length=150)


class DepartmentCourseSerializer(serializers.ModelSerializer):
    class Meta:
        model = Course
        fields = ["id", "title", "term"]


class TermSerializer(serializers.ModelSerializer):
    hours = Points(required=False, min_value=0)
    money = Points(required=False, min_value=0, write_only=True, help_text="In place of `hours`.")

    class Meta:
        model = Budget
        fields = ["id", "term", "hours", "money", "hourly_rate", "minutes"]


class TermChangeSerializer(TermSerializer):
    class Meta(TermSerializer.Meta):
        read_only_fields = ["term"]


class DepartmentSerializer(serializers.ModelSerializer):
    admins = DepartmentAdminSerializer(many=True, read_only=True)
    courses = DepartmentCourseSerializer(many=True, read_only=True)
    budgets = TermSerializer(many=True, read_only=True)

    class Meta:
        model = Department
        fields = ["id", "name", "admins", "courses", "budgets"]
        extra_kwargs: dict[str, Any] = {"name": {"validators": []}}


class DepartmentInvitationSerializer(serializers.ModelSerializer):
    url = serializers.SerializerMethodField()

    class Meta:
        model = Invitation
        fields = ["id", "url", "expires_at"]

    def get_url(self, invitation: Invitation) -> str:
        return public_url(self.context["request"], invitation.get_absolute_url())


class HoursSerializer(serializers.Serializer):
    hours = serializers.FloatField(help_text="Its share.")
    planned = serializers.FloatField()
    spent = serializers.FloatField()


class LineSerializer(HoursSerializer):
    id = serializers.IntegerField(source="assignment.pk")
    title = serializers.CharField(source="assignment.title")
    is_fixed = serializers.BooleanField(source="share.is_fixed", default=False)
    expected_error = serializers.FloatField(allow_null=True, help_text="Against the true grade, in points.")
    uncertainty = serializers.FloatField(allow_null=True, help_text="Reached so far, against a staff grade.")


class CourseHoursSerializer(HoursSerializer):
    course = DepartmentCourseSerializer()
    assignments = LineSerializer(many=True, source="lines")


class BudgetSerializer(serializers.Serializer):
    budget = TermSerializer()
    job = JobSerializer(allow_null=True)
    totals = HoursSerializer()
    courses = CourseHoursSerializer(many=True, source="totals.by_course")


class FixedHoursSerializer(serializers.Serializer):
    hours = Points(min_value=0, allow_null=True, help_text="Null leaves it to the split.")


def _state(budget: Budget) -> dict[str, Any]:
    job = runner.find(budget_actions.JOB, budget.pk)
    return {
        "budget": budget,
        "job": job,
        "totals": budgets.Totals(budgets.lines(budget.assignments(), budget)),
    }


@operation(lists=DepartmentSerializer)
def list_departments(user: User) -> Any:
    """List the departments that you administer."""
    return budgets.departments_of(user).prefetch_related("admins", "courses", "budgets")


@operation(takes=DepartmentSerializer, gives=DepartmentSerializer, status=201)
def create_department(user: User, name: str) -> Department:
    """Create a department. For site admins."""
    return departments.create_department(user, name)


@operation(gives=DepartmentSerializer)
def read_department(user: User, department: int) -> Department:
    """Read a department."""
    return budgets.fetch(user, department)


@operation(takes=DepartmentAdminSerializer, gives=DepartmentAdminSerializer, status=201)
def add_admin(user: User, department: int, email: str) -> User:
    """Make someone who has an account an admin of the department. For site admins."""
    return departments.add_admin(user, budgets.fetch(user, department), email)


@operation()
def remove_admin(user: User, department: int, number: int) -> None:
    """Remove an admin, by their id. For site admins."""
    departments.remove_admin(user, budgets.fetch(user, department), number)


@operation(gives=DepartmentInvitationSerializer, status=201)
def invite_admin(user: User, department: int) -> Invitation:
    """Create a link that makes one person an admin of the department. For site admins."""
    return departments.invite_admin(user, budgets.fetch(user, department))


@operation()
def revoke_invitation(user: User, department: int, number: int) -> None:
    """Withdraw an invitation. For site admins."""
    departments.revoke_invitation(user, budgets.fetch(user, department), number)


@operation()
def add_course(user: User, department: int, number: int) -> None:
    """Put a course, by its id, in the department. For site admins."""
    home = budgets.fetch(user, department)
    departments.require_site_admin(user)
    departments.place_course(user, get_object_or_404(Course, pk=number), home)


@operation()
def remove_course(user: User, department: int, number: int) -> None:
    """Take a course out of the department. For site admins."""
    departments.place_course(
        user, get_object_or_404(budgets.fetch(user, department).courses, pk=number), None
    )


@operation(takes=TermSerializer, gives=BudgetSerializer, status=202)
def create_budget(user: User, department: int, **fields: Any) -> Any:
    """Set a term's budget, and start splitting it. Progress is sent on the websocket /ws/budgets/{id}."""
    return _state(budget_actions.create_budget(user, budgets.fetch(user, department), **fields))


@operation(gives=BudgetSerializer)
def read_budget(user: User, department: int, budget: int) -> Any:
    """Read a budget's split, with the hours planned and spent and the uncertainty reached."""
    return _state(budgets.fetch(user, department, budget))


@operation(takes=TermChangeSerializer, gives=BudgetSerializer)
def update_budget(user: User, department: int, budget: int, **changes: Any) -> Any:
    """Change a budget, and split it again."""
    return _state(budget_actions.update_budget(user, budgets.fetch(user, department, budget), **changes))


@operation()
def delete_budget(user: User, department: int, budget: int) -> None:
    """Delete a budget. Plans stay in force."""
    budget_actions.delete_budget(user, budgets.fetch(user, department, budget))


@operation(gives=BudgetSerializer, status=202)
def split_again(user: User, department: int, budget: int) -> Any:
    """Simulate the courses as they are now, and split the budget again."""
    budget_actions.split_again(user, term := budgets.fetch(user, department, budget))
    return _state(term)


@operation()
def cancel_split(user: User, department: int, budget: int) -> None:
    """Stop a split, keeping the shares as they were."""
    budget_actions.cancel_split(user, budgets.fetch(user, department, budget))


@operation(takes=FixedHoursSerializer, gives=BudgetSerializer)
def fix_share(user: User, department: int, budget: int, number: int, hours: float | None) -> Any:
    """Set the hours of an assignment, by its id. The rest is split again among the others."""
    term = budgets.fetch(user, department, budget)
    budget_actions.fix_share(user, get_object_or_404(term.shares, assignment=number), hours)
    return _state(term)


DEPARTMENT = "departments/<int:department>"
BUDGET = f"{DEPARTMENT}/budgets/<int:budget>"

routes = [
    route("departments", "departments", get=list_departments, post=create_department),
    route(DEPARTMENT, "department", get=read_department),
    route(f"{DEPARTMENT}/admins", "department-admins", post=add_admin),
    route(f"{DEPARTMENT}/admins/<int:number>", "department-admin", delete=remove_admin),
    route(f"{DEPARTMENT}/invitations", "department-invitations", post=invite_admin),
    route(f"{DEPARTMENT}/invitations/<int:number>", "department-invitation", delete=revoke_invitation),
    route(f"{DEPARTMENT}/courses/<int:number>", "department-course", put=add_course, delete=remove_course),
    route(f"{DEPARTMENT}/budgets", "budgets", post=create_budget),
    route(BUDGET, "budget", get=read_budget, patch=update_budget, delete=delete_budget),
    route(f"{BUDGET}/split", "budget-split", post=split_again, delete=cancel_split),
    route(f"{BUDGET}/shares/<int:number>", "budget-share", put=fix_share),
]
