"""The demo's department: a budget, a second course to share it with, and plans at each stage."""

from dataclasses import asdict

from grading.actions import budgets, courses
from grading.actions import plans as plan_actions
from grading.demo.semester import SimulatedClass
from grading.jobs import runner
from grading.models import Assignment, Check, Department, Member, Plan, User
from mechanisms.planning.planner import make_plan

MINUTES, CHECKS, QUICK_SIMULATIONS = 12, 12, 30


def plan_in_passing(instructor: Member, assignment: Assignment) -> None:
    """A plan of checks for an assignment that is being reviewed, worked out here and now from earlier ones."""
    assignment.refresh_from_db()
    entries = {"hours": (CHECKS + 5) * MINUTES / 60, "minutes": MINUTES}
    question = plan_actions.question_for(assignment, **entries)
    answer = make_plan(question, QUICK_SIMULATIONS).as_dict()
    Plan.objects.create(assignment=assignment, entries=entries, question=asdict(question), answer=answer)
    plan_actions.apply_plan(instructor, assignment)


def postpone_outcome(assignment: Assignment) -> None:
    runner.cancel("plan-outcome", assignment.pk)


def add_department(admin: User, instructor: Member) -> None:
    """Its simulations are left in the queue, for the workers to do once the server is up."""
    course = instructor.course
    Check.objects.filter(submission__assignment__course=course).update(minutes=MINUTES)
    lecturer = User.objects.create_user(
        "lecturer@demo.invalid", name="Demo lecturer", can_create_courses=True
    )
    other = courses.create_course(lecturer, title="Introduction to statistics", term=course.term)
    large = SimulatedClass(other.members.get(), 150)
    for title in ("Problem set 1", "Problem set 2", "Project"):
        large.set_up(title, None)
    department = Department.objects.create(name="Data science")
    department.admins.add(admin)
    department.courses.add(course, other)
    for released in course.assignments.exclude(released_at=None):
        plan_actions.measure_outcome(released)
    budgets.create_budget(admin, department, term=course.term, hours=70, hourly_rate=30)
    plan_actions.ask(instructor, course.assignments.get(phase="submitting"), hours=5)
