"""When things are due for whom, with extensions and grace."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cached_property

from django.utils import timezone

from grading.models import Assignment, Extension, Phase, Review, ReviewState
from grading.models.review import REPORTED

SHORTEST_REVIEW_TIME = timedelta(days=1)
USUAL_APPEAL_TIME = timedelta(days=7)
SHORTEST_APPEAL_TIME = timedelta(days=3)


class Deadlines:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.now = timezone.now()

    @cached_property
    def extensions(self) -> dict[int, Extension]:
        """Read only when a student's own deadline matters, which at a deadline it mostly does not."""
        return {extension.member_id: extension for extension in self.assignment.extensions.all()}

    def submission(self, author_ids: Iterable[int] = ()) -> datetime | None:
        return self._latest("submission_deadline", author_ids)

    def review(self, *reviewer_id: int) -> datetime | None:
        return self._latest("review_deadline", reviewer_id)

    def for_new_reviews(self) -> datetime | None:
        """A later deadline for reviews that are dealt now, if the class's would leave no fair time to do them."""
        start, end = self.submission(), self.review()
        if not (start and end):
            return None
        fair = self.now + min(SHORTEST_REVIEW_TIME, (end - start) / 2)
        return fair if fair > end else None

    def appeal(self, graded_at: datetime, *member_id: int) -> datetime:
        """For a grade that the student has been able to see since `graded_at`."""
        usual = graded_at + (SHORTEST_APPEAL_TIME if self.assignment.appeal_deadline else USUAL_APPEAL_TIME)
        return max(usual, self._latest("appeal_deadline", member_id) or usual)

    def is_open(self, deadline: datetime | None) -> bool:
        return deadline is not None and self.now <= deadline + self.assignment.grace

    def takes_work(self, author_ids: Iterable[int], is_first: bool) -> bool:
        if self.assignment.phase == Phase.DRAFT or not self.assignment.collects_work:
            return False
        takes_late = is_first and self.assignment.accepts_late and self.is_open(self.review())
        return takes_late or self.is_open(self.submission()) or self.is_open(self.submission(author_ids))

    def takes_review(self, review: Review) -> bool:
        if review.state in REPORTED or review.is_excluded:
            return False
        # Its answer has been shown by then.
        if review.submission.is_calibration and review.state == ReviewState.SUBMITTED:
            return False
        return (
            self.is_open(self.review())
            or self.is_open(review.reopened_until)
            or self.is_open(self.review(review.reviewer_id))
        )

    def phase(self) -> Phase:
        """The phase that the clock calls for. Only reviewing can come back, when its deadline moves."""
        assignment = self.assignment
        if assignment.released_at:
            return Phase.RELEASED if self.is_open(self.appeal(assignment.released_at)) else Phase.CLOSED
        if not assignment.collects_work:
            return Phase.CHECKING
        if assignment.phase == Phase.DRAFT and not (assignment.opens_at and assignment.opens_at <= self.now):
            return Phase.DRAFT
        if self.is_open(self.submission()) and assignment.phase in (Phase.DRAFT, Phase.SUBMITTING):
            return Phase.SUBMITTING
        return Phase.REVIEWING if self.is_open(self.review()) else Phase.CHECKING

    def _latest(self, field: str, member_ids: Iterable[int]) -> datetime | None:
        holders = [self.assignment, *(self.extensions[pk] for pk in member_ids if pk in self.extensions)]
        return max(filter(None, (getattr(holder, field) for holder in holders)), default=None)
