"""A student's whole view of an assignment, put together from what `visibility` allows."""

from grading import visibility
from grading.actions.submissions import may_submit
from grading.deadlines import Deadlines
from grading.models import Assignment, Member
from grading.teams import team_of, works_to_replace


def overview_for(student: Member, assignment: Assignment) -> visibility.Seen:
    """An unsaved student stands for one who has done nothing yet."""
    deadlines = Deadlines(assignment)
    submission = visibility.own_submission(student, assignment)
    replaced = works_to_replace(student, assignment)
    team = team_of(student, assignment, replaced) if student.pk else []
    return {
        "phase": assignment.phase,
        "submission_deadline": deadlines.submission(team),
        "review_deadline": deadlines.review(student.pk),
        "may_submit": may_submit(deadlines, replaced, team) if student.pk else assignment.collects_work,
        "submission": visibility.receipt(submission, deadlines)
        if submission and assignment.collects_work
        else None,
        "reviews": visibility.reviews_to_do(student, deadlines),
        "samples": visibility.samples_to_practise(student, assignment),
        "grades": visibility.grades(student, deadlines),
        "feedback": visibility.feedback(student, assignment),
        "messages": visibility.messages(student, assignment),
    }
