"""The job that allocates reviews."""

from grading.actions.allocation import allocate_reviews
from grading.jobs.runner import Run
from grading.models import Assignment
from grading.signals import before_allocation


def allocate_assignment(run: Run) -> None:
    for assignment in Assignment.objects.filter(pk=run.subject):
        # An LMS that is down must not keep students from their reviews.
        before_allocation.send_robust(Assignment, assignment=assignment)
        allocate_reviews(assignment)
