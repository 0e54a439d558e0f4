"""Giving reviewers their work, and mending that as students come, go or stay idle."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import timedelta
from itertools import chain

from django.conf import settings
from django.db.models import Count, Q

from grading import access
from grading.actions.base import acting, changing, log
from grading.actions.estimates import inputs_changed
from grading.actions.messages import tell
from grading.actions.plans import set_aside_for_staff
from grading.deadlines import Deadlines
from grading.jobs import runner
from grading.models import (
    Assignment,
    Authorship,
    Conflict,
    Job,
    Member,
    Phase,
    Review,
    ReviewerScore,
    ReviewState,
    Role,
    Submission,
)
from grading.models.review import REPORTED
from mechanisms.allocation import Pool, allocate, cover
from mechanisms.errors import InputError

Pair = tuple[int, int]
"""A reviewer and a submission."""

IDLE_AFTER_SHARE = 2 / 3
COVER_EVERY = timedelta(minutes=10)
LEAST_REVIEWS = 2
MOST_EXTRA_REVIEWS = 2
BROKEN_AFTER_REPORTS = 2


def request_allocation(actor: Member, assignment: Assignment) -> Job:
    with acting(actor, assignment, access.STAFF):
        if assignment.phase != Phase.REVIEWING:
            raise InputError("Reviewers are assigned only while reviewing is open.")
        return runner.request("allocate", assignment.pk, assignment.course)


def is_allocation_due(deadlines: Deadlines) -> bool:
    assignment = deadlines.assignment
    if assignment.phase in (Phase.DRAFT, Phase.SUBMITTING):
        return False
    is_stale = not assignment.allocated_at or deadlines.now - assignment.allocated_at > COVER_EVERY
    return (assignment.phase == Phase.REVIEWING and is_stale) or bool(_past_their_deadline(deadlines))


def allocate_reviews(assignment: Assignment) -> None:
    """Makes work final once its deadline has passed and, while reviewing is open, brings the allocation up to date.

    It never touches a review that has been opened, tells those who get new ones, and changes nothing if run again.
    """
    with changing(assignment):
        deadlines = Deadlines(assignment)
        if Submission.objects.filter(pk__in=_past_their_deadline(deadlines)).update(is_final=True):
            inputs_changed(assignment.course)
        if assignment.phase != Phase.REVIEWING:
            return
        reviews = Review.objects.of_classmates().filter(submission__assignment=assignment)
        _lock_unopened(assignment)
        if deadlines.is_open(deadlines.submission()):
            # The class's deadline was put back. Dealing now would heap everyone onto the little work that is final.
            reviews.filter(state=ReviewState.ASSIGNED, submission__is_final=False).delete()
            assignment.allocated_at = deadlines.now
            assignment.save(update_fields=["allocated_at"])
            return
        set_aside_for_staff(assignment)
        rows = list(reviews.values_list("reviewer", "submission", "state", "is_extra", "pk"))
        seed = int.from_bytes(hashlib.sha256(f"{settings.SECRET_KEY}{assignment.pk}".encode()).digest()[:4])
        added: list[Pair] = []
        extra: list[Pair] = []
        notices: list[str] = []
        unwanted = {row[:2]: row[4] for row in rows if row[2] == ReviewState.ASSIGNED}
        for pool in _pools(assignment, barred=[row[:2] for row in rows if row[3] or row[2] in REPORTED]):
            reviewers = set(pool.reviewers)
            held = {row[:2]: row[2] for row in rows if not row[3] and row[2] not in REPORTED}
            # A draft by someone who has left will never be finished.
            fixed = [
                pair
                for pair, state in held.items()
                if state == ReviewState.SUBMITTED or (state == ReviewState.STARTED and pair[0] in reviewers)
            ]
            movable = [
                pair for pair, state in held.items() if state == ReviewState.ASSIGNED and pair[0] in reviewers
            ]
            result = allocate(pool, assignment.allocator, fixed, movable, seed)
            offered = [row[:2] for row in rows if row[3] and row[0] in reviewers and row[1] in pool.authors]
            for pair in chain(set(movable) - set(result.remove), _still_allowed(pool, offered)):
                unwanted.pop(pair, None)
            added += result.add
            notices += result.notices
            if _is_time_to_cover(deadlines):
                extra += _cover(
                    pool,
                    [row for row in rows if row[0] in reviewers or row[2] == ReviewState.SUBMITTED],
                    result.add,
                    seed,
                )
        _write(deadlines, added, extra, list(unwanted.values()))
        assignment.allocated_at, assignment.allocation_notices = deadlines.now, list(dict.fromkeys(notices))
        assignment.save(update_fields=["allocated_at", "allocation_notices"])


def _lock_unopened(assignment: Assignment) -> None:
    """So that nobody opens a review between its being read here and its being moved."""
    unopened = Review.objects.filter(submission__assignment=assignment, state=ReviewState.ASSIGNED)
    list(unopened.select_for_update(of=["self"]).values_list("pk"))


def _write(deadlines: Deadlines, added: list[Pair], extra: list[Pair], removed: list[int]) -> None:
    if not (added or extra or removed):
        return
    assignment, until = deadlines.assignment, deadlines.for_new_reviews()
    Review.objects.filter(pk__in=removed).delete()
    new = [Review(reviewer_id=who, submission_id=work, reopened_until=until) for who, work in added]
    new += [Review(reviewer_id=who, submission_id=work, is_extra=True) for who, work in extra]
    # A review's id is in its address, so the order of ids must say nothing of who or what.
    new.sort(
        key=lambda review: hashlib.sha256(
            f"{settings.SECRET_KEY}{review.reviewer_id} {review.submission_id}".encode()
        ).digest()
    )
    Review.objects.bulk_create(new, batch_size=2000)
    log(None, "reviews allocated", assignment, added=len(added), extra=len(extra), removed=len(removed))
    tell(assignment, {who for who, _ in added}, "You have work to review.")
    tell(
        assignment,
        {who for who, _ in extra},
        "A classmate's work is short of reviews. If you have time, there is an optional one for you.",
    )


def _past_their_deadline(deadlines: Deadlines) -> list[int]:
    authors = defaultdict(list)
    unsettled = Authorship.objects.filter(assignment=deadlines.assignment, submission__is_final=False)
    for submission, member in unsettled.values_list("submission", "member"):
        authors[submission].append(member)
    return [
        submission
        for submission, members in authors.items()
        if not deadlines.is_open(deadlines.submission(members))
    ]


def _pools(assignment: Assignment, barred: list[Pair]) -> Iterator[Pool]:
    """The class, or each section. Only enrolled students who have handed in are asked to review."""
    course = assignment.course
    students = course.members.filter(role=Role.STUDENT, is_active=True)
    sections = dict(students.values_list("pk", "section"))
    reports = Count("reviews", filter=Q(reviews__state=ReviewState.BROKEN))
    unfit = Q(staff_only=True) | Q(is_final=False) | Q(reports__gte=BROKEN_AFTER_REPORTS)
    withheld = set(
        assignment.submissions.annotate(reports=reports).filter(unfit).values_list("pk", flat=True)
    )
    authors = defaultdict(list)
    for submission, member in assignment.authorships.order_by("pk").values_list("submission", "member"):
        authors[submission].append(member)
    parts: dict[str, tuple[dict[int, list[int]], list[int]]] = defaultdict(lambda: ({}, []))
    for submission, members in authors.items():
        if enrolled := [member for member in members if member in sections]:
            work, reviewers = parts[sections[enrolled[0]] if assignment.within_sections else ""]
            reviewers += enrolled
            if submission not in withheld:
                work[submission] = members
    earlier = (
        Review.objects.of_classmates()
        .filter(submission__assignment__course=course)
        .exclude(submission__assignment=assignment)
    )
    qualities = dict(ReviewerScore.objects.filter(member__course=course).values_list("member", "meta_grade"))
    rules = {
        "reviews": assignment.reviews_per_student,
        "teams": dict(course.members.exclude(group="").values_list("pk", "group")),
        "conflicts": list(Conflict.objects.filter(first__course=course).values_list("first", "second")),
        "earlier": list(
            earlier.filter(submission__authors__isnull=False).values_list("reviewer", "submission__authors")
        ),
        "barred": barred,
        "quality": qualities,
    }
    for work, reviewers in parts.values():
        yield Pool(authors=work, reviewers=reviewers, **rules)  # type: ignore[arg-type]


def _still_allowed(pool: Pool, pairs: list[Pair]) -> list[Pair]:
    conflicts = {frozenset(pair) for pair in pool.conflicts}

    def clash(reviewer: int, author: int) -> bool:
        return frozenset((reviewer, author)) in conflicts or pool.teams.get(
            reviewer, reviewer
        ) == pool.teams.get(author)

    return [
        (who, work) for who, work in pairs if not any(clash(who, author) for author in pool.authors[work])
    ]


def _is_time_to_cover(deadlines: Deadlines) -> bool:
    start, end = deadlines.submission(), deadlines.review()
    return bool(start and end and deadlines.now > start + IDLE_AFTER_SHARE * (end - start))


def _cover(pool: Pool, rows: list[tuple], just_added: list[Pair], seed: int) -> list[Pair]:
    """Optional reviews, for those who have finished, of work whose reviewers have not begun."""
    begun = {row[0] for row in rows if row[2] != ReviewState.ASSIGNED}
    busy = {row[0] for row in rows if row[2] in (ReviewState.ASSIGNED, ReviewState.STARTED)} | {
        who for who, _ in just_added
    }
    extras = Counter(row[0] for row in rows if row[3])
    volunteers = {who: MOST_EXTRA_REVIEWS - extras[who] for who in begun.intersection(pool.reviewers) - busy}
    existing = [row[:2] for row in rows] + just_added
    reliable = [row[:2] for row in rows if row[0] in begun and row[2] not in REPORTED] + just_added
    return cover(pool, existing, reliable, volunteers, min(LEAST_REVIEWS, pool.reviews), seed)
