"""Plain accounts of how a grade came about."""

from typing import Any

from grading.models import GradeKind, GradeStatus
from grading.templatetags.secondmark import points as shown
from mechanisms.classroom.sheet import counted
from mechanisms.metagrading.grades import COMPLETION_SHARE

WITHOUT_POINTS: dict[tuple[str, str], str] = {
    (GradeKind.SUBMISSION, GradeStatus.MISSING): "No work was handed in.",
    (GradeKind.SUBMISSION, GradeStatus.PENDING): "It has no grade yet. Staff will give one.",
    (GradeKind.REVIEWING, GradeStatus.MISSING): "Reviews go only to students who hand in.",
    (GradeKind.REVIEWING, GradeStatus.EXCUSED): "You were given no reviews to do.",
    (GradeKind.REVIEWING, GradeStatus.PENDING): "Your reviews are not all in yet.",
}
NOTICEABLE = 0.005


def explain(kind: str, status: str, points: float | None, basis: dict[str, Any]) -> list[str]:
    if points is None:
        return [WITHOUT_POINTS[kind, status]]
    return _of_submission(points, basis) if kind == GradeKind.SUBMISSION else _of_reviewing(basis)


def _of_submission(points: float, basis: dict[str, Any]) -> list[str]:
    """Each step is rounded, and the last takes up the remainder, so that the account adds up."""
    scores = [shown(score) for score in basis["scores"]]
    listed = " and ".join(filter(None, [", ".join(scores[:-1]), *scores[-1:]]))
    if basis["staff_graded"]:
        return [
            *[f"Your peers gave {listed}."] * bool(scores),
            "Staff graded your work themselves, and their grade stands.",
        ]
    mean = round(sum(basis["scores"]) / len(scores), 2)
    lines = [
        f"Your peers gave {listed}, which averages {shown(mean)}."
        if scores[1:]
        else f"One peer reviewed it and gave {listed}."
    ]
    if basis["model"] in ("mean", "median"):
        return [*lines, f"This assignment uses the {basis['model']} of the peers' scores."]
    shift, leniency = round(basis["class_shift"], 2), round(basis["leniency"], 2)
    rest = points - mean - shift + leniency
    compared = (
        f"Staff graded {counted(basis['checks'], 'submission')} themselves. Set against those, "
        if basis["checks"]
        else "Across the class, "
    )
    steps = [
        (shift, f"{compared}peer scores ran {'low' if shift > 0 else 'high'}, so all grades moved"),
        (
            -leniency,
            f"On other work, your reviewers were {'more generous' if leniency > 0 else 'stricter'} than most",
        ),
        (
            rest,
            "A few scores are never exact, so yours were weighed against each other and against what is usual in this class",
        ),
    ]
    lines += [
        f"{reason}: {shown(amount, 'signed')}." for amount, reason in steps if abs(amount) >= NOTICEABLE
    ]
    return [
        *lines,
        f"That makes {shown(points)}. Staff would most likely give from {basis['low']:.1f} to {basis['high']:.1f}.",
    ]


def _of_reviewing(basis: dict[str, Any]) -> list[str]:
    done = f"You completed {basis['completed']} of {basis['assigned']} reviews."
    if not basis["completed"]:
        return [done]
    return [
        f"{done} Each earns {COMPLETION_SHARE:.0%} of its share for being done, and the rest for quality.",
        f"Your quality this term is {basis['quality']:.0f} out of 100. It reflects how well your scores match "
        "the work, as judged by staff and other reviewers.",
    ]
