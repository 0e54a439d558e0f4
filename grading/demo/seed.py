"""Fills a demo installation with a course in mid-term, which has an assignment in each phase."""

from django.db import transaction

from grading.actions import appeals, assignments, courses
from grading.demo import department
from grading.demo.entrance import ROLES, username_for
from grading.demo.semester import SimulatedClass
from grading.jobs import runner
from grading.models import GradeKind, Role, User

STUDENTS, TOLERANCE = 60, 0.6


@transaction.atomic
def seed_demo() -> None:
    if User.objects.exists():
        return
    users = {
        role: User.objects.create_user(
            username_for(role), name=f"Demo {label}", can_create_courses=role == "instructor"
        )
        for role, label in ROLES.items()
    }
    course = courses.create_course(users["instructor"], title="Writing about data", term="Demo term")
    simulated = SimulatedClass(course.members.get(), STUDENTS)
    courses.enrol(users["ta"], course, Role.TA)
    own, *others = everyone = simulated.students
    own.user, own.name = users["student"], users["student"].name
    own.save()

    for title, days_ago, checks, released_days_ago in [
        ("Essay 1: Reading a chart", 38, 12, 21),
        ("Essay 2: Averages that mislead", 24, 12, 1),
        ("Essay 3: Cause and correlation", 16, 6, None),
    ]:
        assignment = simulated.set_up(title, days_ago)
        assignments.update_assignment(simulated.instructor, assignment, tolerance=TOLERANCE)
        simulated.hand_in(assignment, everyone[:-1])
        simulated.allocate(assignment)
        simulated.review(assignment, everyone[:-4])
        if released_days_ago == 1:
            department.plan_in_passing(simulated.instructor, assignment)
        simulated.check(assignment, checks)
        if released_days_ago:
            simulated.release(assignment, released_days_ago)
            department.postpone_outcome(assignment)
        if released_days_ago == 1:
            appeals.appeal(
                others[4],
                assignment,
                GradeKind.SUBMISSION,
                "Two reviewers missed that my second paragraph quotes the figures.",
            )

    reviewing = simulated.set_up("Essay 4: Sampling", 10)
    simulated.add_sample(reviewing)
    simulated.hand_in(reviewing, everyone[:-3])
    simulated.allocate(reviewing)
    simulated.review(reviewing, others[:35])
    simulated.hand_in(simulated.set_up("Essay 5: Uncertainty", 3), others[:22])
    simulated.set_up("Final report", None)
    runner.run_queued()
    department.add_department(users["admin"], simulated.instructor)
