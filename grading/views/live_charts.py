"""The drawings on the live page."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from grading.charts import Chart, percent_along, thinned
from grading.models import Job
from grading.supervision import Supervision

MOST_POINTS = 400


def uncertainty_curve(supervision: Supervision) -> Chart | None:
    if supervision.uncertainty is None or supervision.forecast is None:
        return None
    assignment, now = supervision.assignment, supervision.checks
    earlier = assignment.uncertainty_points.filter(checks__lt=now).values_list("checks", "uncertainty")
    past = np.array([*earlier, (now, supervision.uncertainty)])
    past = past[thinned(len(past), MOST_POINTS)]
    ahead = np.array([(0, supervision.uncertainty), *supervision.forecast.curve], dtype=float) + np.array(
        [now, 0]
    )
    last = min(ahead[-1, 0], 1.25 * (now + (supervision.checks_needed or 0)) + 5)
    ahead = ahead[ahead[:, 0] <= last]
    target = assignment.target_uncertainty
    chart = Chart(
        f"Uncertainty is {supervision.uncertainty:.2f} points after {now} checks. The tolerance is {target:.2f}.",
        x_range=(0, max(last, 1)),
        y_range=(0, 1.1 * max(past[:, 1].max(), target) or 1),
        x_label="Submissions checked by staff",
    )
    chart.line("curve", "So far", *past.T)
    chart.line("forecast", "Expected", *ahead.T)
    chart.line("target", "Tolerance", chart.x_range, (target, target))
    chart.dots("now", "", [now], [supervision.uncertainty])
    return chart


def grades_chart(supervision: Supervision, table: pd.DataFrame) -> Chart | None:
    graded = table.dropna(subset="grade").sort_values("grade", kind="stable")
    if graded.empty:
        return None
    shown = graded.iloc[thinned(len(graded), MOST_POINTS)].assign(place=lambda rows: np.arange(len(rows)))
    estimated, checked = shown[~shown["staff_graded"]], shown[shown["staff_graded"]]
    peers = supervision.peer_scores.join(shown["place"], how="inner")
    chart = Chart(
        "Each submission's grade, interval and peer scores. The table below has the same figures.",
        x_range=(-1, len(shown)),
        y_range=supervision.assignment.scale,
        x_label="Submissions"
        if len(shown) == len(graded)
        else f"{len(shown)} of {len(graded):,} submissions, evenly spread",
        shows_x_ticks=False,
    )
    chart.ranges("interval", "90% interval", estimated["place"], estimated["low"], estimated["high"])
    chart.dots("peer", "A peer's score", peers["place"], peers["score"])
    chart.dots("estimate", "Estimated grade", estimated["place"], estimated["grade"])
    chart.dots("staff", "Staff grade", checked["place"], checked["grade"])
    return chart


def strip(
    row: dict[str, Any], peer_scores: Sequence[float], scale: tuple[float, float]
) -> list[tuple[str, str]]:
    """One submission along its scale, as styles and SVG paths."""
    grade, low, high, *peers = percent_along([row["grade"], row["low"], row["high"], *peer_scores], *scale)
    marks = [("track", "M0 50H100")]
    if row["sd"] > 0:
        marks.append(("interval", f"M{low} 50H{high}"))
    marks.append(("peer", "".join(f"M{peer} 50h0" for peer in peers)))
    if not np.isnan(grade):
        marks.append(("staff" if row["staff_graded"] else "estimate", f"M{grade} 50h0"))
    return marks


def replay_chart(evidence: Job | None) -> Chart | None:
    if not (evidence and evidence.result and evidence.result["replay"]):
        return None
    steps = pd.DataFrame(evidence.result["replay"])
    chart = Chart(
        "Error against the number of checks, for the model in use and for the peers' mean.",
        x_range=(0, steps["checks"].max()),
        y_range=(0, 1.1 * steps[["rmse", "mean_rmse", "uncertainty"]].max(axis=None) or 1),
        x_label="Submissions checked by staff",
    )
    chart.line("baseline", "The peers' mean", steps["checks"], steps["mean_rmse"])
    chart.line("curve", "The model", steps["checks"], steps["rmse"])
    chart.line("forecast", "What the model expected", steps["checks"], steps["uncertainty"])
    return chart
