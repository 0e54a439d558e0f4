"""Whether an assignment is ready for release, and what has moved since."""

from dataclasses import dataclass
from functools import cached_property

from grading.grades import Key, Mark, Proposal, marks, scale_of
from grading.jobs import runner
from grading.models import Assignment, JobState, Phase
from mechanisms.classroom.sheet import counted

WIDEST_OFFSET_SHARE = 0.1
"""Half the offset's 90% interval may be this share of the scale."""
SMALLEST_CHANGE_SHARE = 0.01


@dataclass(frozen=True)
class Change:
    key: Key
    student: str
    released: Mark | None
    proposed: Mark


class Release:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.jobs = [runner.find(kind, assignment.course_id) for kind in ("fit", "metagrade")]
        self.proposal = Proposal(assignment)
        self.overrides = marks(assignment.overrides.all())

    @cached_property
    def obstacles(self) -> list[str]:
        """Reasons that nobody can set aside."""
        if self.assignment.phase in (Phase.DRAFT, Phase.SUBMITTING, Phase.REVIEWING):
            return ["Grades can be released once reviewing has closed."]
        if self.proposal.supervision.table.empty:
            return ["There are no submissions to grade."]
        jobs = list(filter(None, self.jobs))
        if failed := [
            f"The grades could not be worked out. {job.error}" for job in jobs if job.state == JobState.FAILED
        ]:
            return failed
        if any(job.is_pending for job in jobs) or not self.proposal.supervision.is_current:
            return ["The grades are being brought up to date. This takes a few seconds."]
        return []

    @cached_property
    def doubts(self) -> list[str]:
        """Reasons to wait, which an instructor may knowingly set aside."""
        supervision, estimate = self.proposal.supervision, self.proposal.supervision.estimate
        checks, wanted = supervision.offset_checks
        if estimate is None or checks == (supervision.table["reviews"] > 0).sum():
            return []
        doubts = [] if estimate.converged else ["The fit did not converge, so the grades may be off."]
        offset = estimate.offset
        if checks < wanted:
            doubts.append(
                f"Staff have checked {counted(checks, 'peer-reviewed submission')}. It takes {wanted} to measure "
                "how far the class's scores sit from the staff's, and until then every grade may be off by the "
                "same amount."
            )
        elif offset and offset["high"] - offset["low"] > 2 * WIDEST_OFFSET_SHARE * self.assignment.width:
            doubts.append(
                f"The class's scores may sit anywhere from {offset['low']:+.1f} to {offset['high']:+.1f} points "
                "from the staff's. A few more checks will narrow that."
            )
        return doubts

    @cached_property
    def released(self) -> dict[Key, Mark]:
        return marks(self.assignment.grades.all())

    @cached_property
    def changes(self) -> list[Change]:
        """Where the evidence now differs noticeably from a released grade that no override hides."""
        if not self.assignment.released_at:
            return []
        return [
            Change(key, self.proposal.students[key[0]], self.released.get(key), proposed)
            for key, proposed in self.proposal.marks.items()
            if proposed != self.released.get(key)
            and key not in self.overrides
            and self._differs(key, proposed)
        ]

    def _differs(self, key: Key, proposed: Mark) -> bool:
        released = self.released.get(key)
        if released is None or released.points is None or proposed.points is None:
            return released != proposed
        low, high = scale_of(self.assignment, key[1])
        return abs(proposed.points - released.points) >= SMALLEST_CHANGE_SHARE * (high - low)
