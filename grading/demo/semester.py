"""A simulated class that can be taken through an assignment's phases, at any size."""

import hashlib
from datetime import timedelta

import numpy as np
from django.utils import timezone

from grading import rubrics
from grading.actions import allocation, assignments, calibration, checks, estimates, phases, release
from grading.actions.base import changing
from grading.actions.rubrics import save_rubric
from grading.demo import material
from grading.jobs import runner
from grading.models import Assignment, Authorship, Check, Member, Phase, Review, ReviewState, Submission


class SimulatedClass:
    """Peers are a little generous, each in their own degree. One in twenty gives everything full marks."""

    def __init__(self, instructor: Member, size: int, seed: int = 0) -> None:
        self.instructor, self.course = instructor, instructor.course
        self.random = np.random.default_rng(seed)
        self.students = Member.objects.bulk_create(
            Member(
                course=self.course,
                identifier=f"s{number:05}",
                name=f"Student {number:0{len(str(size))}}",
                email=f"s{number:05}@demo.invalid",
                section=f"Section {'ABC'[number % 3]}",
            )
            for number in range(1, size + 1)
        )
        self.bias = {
            student.pk: self.random.normal(0.7, 0.6) + 10 * (place % 20 == 19)
            for place, student in enumerate(self.students)
        }
        self.truth: dict[int, float] = {}

    def set_up(self, title: str, opened_days_ago: int | None) -> Assignment:
        """A week to hand in and a week to review, counted from the opening. Without one it stays a draft."""
        assignment = assignments.create_assignment(
            self.instructor, self.course, title=title, collects_work=True, instructions=material.INSTRUCTIONS
        )
        save_rubric(self.instructor, assignment, material.RUBRIC)
        if opened_days_ago is not None:
            opens = timezone.now().replace(minute=0, second=0, microsecond=0) - timedelta(
                days=opened_days_ago
            )
            assignment.opens_at, assignment.phase = opens, Phase.SUBMITTING
            assignment.submission_deadline = opens + timedelta(days=7)
            assignment.review_deadline = opens + timedelta(days=14)
            assignment.save()
        return assignment

    def add_sample(self, assignment: Assignment) -> None:
        reasons = "The claim is precise and the writing clear. The evidence is partial, and the chart has no source."
        answers = self._answers(7)._replace(
            criterion_scores={"claim": 3, "evidence": 2, "writing": 2, "source": 0}, comment=reasons
        )
        calibration.add_sample(self.instructor, assignment, answers, text=self._essay())

    def hand_in(self, assignment: Assignment, students: list[Member]) -> None:
        when = min(timezone.now(), assignment.submission_deadline or timezone.now())
        texts = [self._essay() for _ in students]
        work = Submission.objects.bulk_create(
            Submission(
                assignment=assignment,
                text=text,
                receipt=hashlib.sha256(text.encode()).hexdigest(),
                submitted_at=when,
                is_final=False,
            )
            for text in texts
        )
        Authorship.objects.bulk_create(
            Authorship(assignment=assignment, submission=piece, member=student)
            for piece, student in zip(work, students, strict=True)
        )
        self.truth |= {piece.pk: float(np.clip(self.random.normal(6.6, 1.7), 1, 10)) for piece in work}

    def allocate(self, assignment: Assignment) -> None:
        assignment.phase = Phase.REVIEWING
        assignment.save(update_fields=["phase"])
        allocation.allocate_reviews(assignment)
        assignment.messages.all().delete()

    def review(self, assignment: Assignment, reviewers: list[Member]) -> None:
        assert assignment.rubric
        willing = {reviewer.pk for reviewer in reviewers}
        waiting = (
            Review.objects.of_classmates()
            .filter(submission__assignment=assignment)
            .order_by("reviewer", "submission")
        )
        done = [review for review in waiting if review.reviewer_id in willing]
        for review in done:
            impression = (
                self.truth[review.submission_id] + self.bias[review.reviewer_id] + self.random.normal(0, 0.8)
            )
            for name, value in rubrics.scored(assignment.rubric, self._answers(impression)).items():
                setattr(review, name, value)
            review.state, review.submitted_at = ReviewState.SUBMITTED, timezone.now()
        fields = ["score", "rubric", "criterion_scores", "comment", "state", "submitted_at"]
        Review.objects.bulk_create(
            done, batch_size=1000, update_conflicts=True, unique_fields=["id"], update_fields=fields
        )
        with changing(assignment):
            phases.follow_the_clock(assignment)
            estimates.inputs_changed(self.course)

    def check(self, assignment: Assignment, count: int) -> None:
        """Staff grade the work that they are shown, and any that has no review."""
        runner.run_queued()
        for _ in range(count):
            if claim := checks.claim_next(self.instructor, assignment):
                claim.delete()
                answers = self._answers(self.truth[claim.submission_id])._replace(comment="")
                checks.check_submission(self.instructor, claim.submission, answers=answers)

    def release(self, assignment: Assignment, days_ago: int = 0) -> None:
        runner.run_queued()
        release.release(self.instructor, assignment, knowingly=True)
        with changing(assignment):
            assignment.released_at = timezone.now() - timedelta(days=days_ago)
            assignment.save(update_fields=["released_at"])
            assignment.grades.update(released_at=assignment.released_at)
            Check.objects.filter(submission__assignment=assignment).update(checked_at=assignment.released_at)
            assignment.messages.update(created_at=assignment.released_at)
            phases.follow_the_clock(assignment)

    def _essay(self) -> str:
        return material.ESSAY.format(
            subject=self.random.choice(material.SUBJECTS), change=self.random.integers(3, 12)
        )

    def _answers(self, impression: float) -> rubrics.Answers:
        """Takes the points that the work lost off the criteria at random."""
        points = [each["key"] for each in material.RUBRIC for _ in each["levels"][1:]]
        earned = self.random.permutation(points)[: max(round(impression), 0)].tolist()
        scores = {key: float(earned.count(key)) for key in points}
        return rubrics.Answers(scores, {}, material.COMMENTS[(len(earned) > 5) + (len(earned) > 8)])
