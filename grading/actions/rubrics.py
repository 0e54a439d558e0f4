"""Changing a rubric without losing a review."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import F

from grading import access, rubrics
from grading.actions.base import acting, event, log
from grading.actions.estimates import inputs_changed
from grading.models import Assignment, Check, Event, GradeKind, Member, Review, Rubric
from mechanisms.errors import InputError


@dataclass(frozen=True)
class RubricEffect:
    """What a new rubric would do to the scores already given."""

    changes: list[str]
    scores: int
    largest_shift: float
    """As a share of the scale."""
    old_total: float
    new_total: float

    @property
    def needs_consent(self) -> bool:
        return bool(self.changes and self.scores)


def effect_of(assignment: Assignment, given: Sequence[Mapping[str, Any]]) -> RubricEffect:
    if assignment.rubric is None:
        raise InputError("This assignment's reviews come from a file, so it has no rubric here.")
    old, new = assignment.rubric.criteria, rubrics.cleaned(given)
    before, after = rubrics.structure(old), rubrics.structure(new)
    changed = rubrics.changed_keys(old, new)
    changes = [
        f"“{each['title']}” is removed. Its scores and comments are kept, but stop counting."
        for each in old
        if each["key"] not in after
    ]
    for criterion in new:
        if criterion["key"] not in before:
            changes.append(
                f"“{criterion['title']}” is new. Earlier reviews count as giving it the share that they gave the rest."
            )
        elif criterion["key"] in changed:
            changes.append(
                f"The points of “{criterion['title']}” change. Earlier scores keep their share of it."
            )
    total = rubrics.total(new)
    shifts = (
        [
            abs(score / total - scoring.score / assignment.scale_high)
            for scoring, score in _carried_over(assignment, new)
        ]
        if changes
        else []
    )
    return RubricEffect(changes, len(shifts), max(shifts, default=0), assignment.scale_high, total)


def save_rubric(
    actor: Member, assignment: Assignment, criteria: Sequence[Mapping[str, Any]], accept_effect: bool = False
) -> Rubric:
    """Saves a new version. A structural change restates every total on the new scale, and starts a refit."""
    with acting(actor, assignment, access.INSTRUCTORS):
        assignment.__dict__.pop("rubric", None)
        effect = effect_of(assignment, criteria)
        if effect.changes and assignment.released_at:
            raise InputError("Grades have been released, so only the rubric's wording can change.")
        if effect.needs_consent and not accept_effect:
            raise InputError(
                f"This changes {effect.scores} scores already given, so its effect must be accepted first."
            )
        new = rubrics.cleaned(criteria)
        rubric = Rubric.objects.create(
            assignment=assignment, version=assignment.rubrics.count() + 1, criteria=new
        )
        if effect.changes:
            _blank_in_drafts(assignment, new)
            _restate(assignment, new)
        assignment.rubric = rubric
        log(actor, "rubric changed", assignment, version=rubric.version, restated=effect.scores)
    return rubric


def _blank_in_drafts(assignment: Assignment, new: rubrics.Criteria) -> None:
    assert assignment.rubric
    changed = rubrics.changed_keys(assignment.rubric.criteria, new)
    drafted = Review.objects.filter(submission__assignment=assignment, draft__isnull=False)
    reviews = list(drafted.select_for_update(of=["self"]).only("draft"))
    for draft in filter(None, (review.draft for review in reviews)):
        for key in changed:
            draft["criterion_scores"].pop(key, None)
    Review.objects.bulk_update(reviews, ["draft"], batch_size=200)


def _restate(assignment: Assignment, new: rubrics.Criteria) -> None:
    restated: dict[tuple[Any, float], list[int]] = {}
    for scoring, score in _carried_over(assignment, new):
        restated.setdefault((type(scoring), score), []).append(scoring.pk)
    for (model, score), ids in restated.items():
        model.objects.filter(pk__in=ids).update(score=score)
    factor = rubrics.total(new) / assignment.scale_high
    overrides = assignment.overrides.filter(kind=GradeKind.SUBMISSION, points__isnull=False)
    overrides.update(points=F("points") * factor)
    Event.objects.bulk_create(
        event(None, "overridden", assignment, **mark)
        for mark in overrides.values("member_id", "kind", "status", "points")
    )
    assignment.uncertainty_points.update(uncertainty=F("uncertainty") * factor)
    assignment.scale_high, assignment.tolerance = (
        rubrics.total(new),
        assignment.tolerance and assignment.tolerance * factor,
    )
    assignment.save(update_fields=["scale_high", "tolerance"])
    inputs_changed(assignment.course)


def _carried_over(assignment: Assignment, new: rubrics.Criteria) -> Iterator[tuple[Any, float]]:
    """Each review and check with its total under `new`, always from the scores as first given."""
    versions = dict(assignment.rubrics.values_list("pk", "criteria"))
    for model in (Review, Check):
        given = model.objects.filter(submission__assignment=assignment, score__isnull=False)
        for scoring in given.only("score", "rubric", "criterion_scores"):
            if scoring.rubric_id:
                yield (
                    scoring,
                    rubrics.carried_over(scoring.criterion_scores, versions[scoring.rubric_id], new),
                )
            elif scoring.score is not None:
                yield scoring, scoring.score / assignment.scale_high * rubrics.total(new)
