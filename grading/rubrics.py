"""A rubric's criteria: what makes them valid, how they score, and what changing them does."""

import math
import secrets
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from grading.models import Check, Review, Rubric
from grading.models.fields import MAX_COMMENT, MAX_POINTS
from mechanisms.errors import InputError

MOST_CRITERIA = 30
MOST_LEVELS = 12


class Level(TypedDict):
    points: float
    label: str
    description: str


class Criterion(TypedDict):
    key: str
    """Stays the same through every version, however the criterion is reworded."""
    title: str
    description: str
    points: float
    levels: list[Level]
    """With none, any score up to `points` can be given."""


Criteria = Sequence[Criterion]


class Answers(NamedTuple):
    """A filled-in rubric, by the criteria's keys."""

    criterion_scores: Mapping[str, float] = {}
    criterion_comments: Mapping[str, str] = {}
    comment: str = ""


def cleaned(given: Sequence[Mapping[str, Any]]) -> list[Criterion]:
    if not 1 <= len(given) <= MOST_CRITERIA:
        raise InputError(f"A rubric has from 1 to {MOST_CRITERIA} criteria.")
    criteria = [_criterion(criterion) for criterion in given]
    if len({criterion["key"] for criterion in criteria}) < len(criteria):
        raise InputError("Two criteria have the same key.")
    if total(criteria) > MAX_POINTS:
        raise InputError(f"A rubric is worth at most {MAX_POINTS:,} points.")
    return criteria


def total(criteria: Criteria) -> float:
    return round(sum(criterion["points"] for criterion in criteria), 9)


def structure(criteria: Criteria) -> dict[str, tuple[float, ...]]:
    """All that matters to scores. Rubrics with the same structure differ only in wording and order."""
    return {
        each["key"]: (each["points"], *sorted(level["points"] for level in each["levels"]))
        for each in criteria
    }


def scored(rubric: Rubric, answers: Answers) -> dict[str, Any]:
    """The fields of a review or check that gives these answers. Every criterion must have a valid score."""
    keys = [criterion["key"] for criterion in rubric.criteria]
    for criterion in rubric.criteria:
        score = answers.criterion_scores.get(criterion["key"])
        if score is None:
            raise InputError(f"Give a score for “{criterion['title']}”.")
        if criterion["levels"] and score not in [level["points"] for level in criterion["levels"]]:
            raise InputError(f"Choose one of the levels of “{criterion['title']}”.")
        if not 0 <= score <= criterion["points"]:
            raise InputError(f"“{criterion['title']}” is scored from 0 to {criterion['points']:g}.")
    scores = {key: answers.criterion_scores[key] for key in keys}
    return written(rubric, answers) | {
        "rubric": rubric,
        "criterion_scores": scores,
        "score": round(sum(scores.values()), 9),
    }


def written(rubric: Rubric, answers: Answers) -> dict[str, Any]:
    """The comments alone."""
    comments = {
        each["key"]: text for each in rubric.criteria if (text := answers.criterion_comments.get(each["key"]))
    }
    if any(len(text) > MAX_COMMENT for text in (answers.comment, *comments.values())):
        raise InputError(f"A comment holds at most {MAX_COMMENT:,} characters.")
    return {"criterion_comments": comments, "comment": answers.comment}


def changed_keys(old: Criteria, new: Criteria) -> set[str]:
    """The criteria of `new` for which a score given under `old` would mean something else, or nothing."""
    before = structure(old)
    return {key for key, points in structure(new).items() if before.get(key) != points}


def answers_given(scoring: Review | Check, rubric: Rubric | None) -> dict[str, Any]:
    """To start from when scoring again under `rubric`. A criterion that has changed must be scored anew."""
    scores = scoring.criterion_scores
    if rubric and scoring.rubric_id != rubric.pk and scoring.rubric:
        changed = changed_keys(scoring.rubric.criteria, rubric.criteria)
        scores = {key: score for key, score in scores.items() if key not in changed}
    return Answers(scores, scoring.criterion_comments, scoring.comment)._asdict()


def carried_over(scores: Mapping[str, float], old: Criteria, new: Criteria) -> float:
    """The total that scores given under `old` stand for under `new`.

    Each criterion that remains keeps its share. An added one was never scored, and a blank is not a zero,
    so it gets the share that the rest earned.
    """
    shares = {criterion["key"]: scores[criterion["key"]] / criterion["points"] for criterion in old}
    kept = [criterion for criterion in new if criterion["key"] in shares] or old
    share = sum(shares[criterion["key"]] * criterion["points"] for criterion in kept) / total(kept)
    return min(round(share * total(new), 9), total(new))


def _criterion(given: Mapping[str, Any]) -> Criterion:
    title = given["title"]
    levels = [
        Level(points=float(level["points"]), label=level["label"], description=level.get("description", ""))
        for level in sorted(given.get("levels", []), key=lambda level: -level["points"])
    ]
    marks = [level["points"] for level in levels]
    if len(levels) == 1 or len(levels) > MOST_LEVELS or len(set(marks)) < len(marks):
        raise InputError(
            f"“{title}” needs from 2 to {MOST_LEVELS} levels, each with different points, or none."
        )
    points = marks[0] if marks else given.get("points")
    if not points or points <= 0 or not all(math.isfinite(mark) and mark >= 0 for mark in (points, *marks)):
        raise InputError(f"“{title}” must be worth more than 0 points, and no level less than 0.")
    key = given.get("key") or secrets.token_hex(4)
    return Criterion(
        key=key, title=title, description=given.get("description", ""), points=float(points), levels=levels
    )
