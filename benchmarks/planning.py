"""The planner's speed, and its predictions on real classes. Run: python -m benchmarks.planning [PART ...]

The parts are speed, service, figure-3.6 and real-classes. The last needs ../shared/data.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from websockets.sync.client import connect

from mechanisms import estimate_grades
from mechanisms.classroom import Classroom, Scale, prepare
from mechanisms.estimate import fit_classroom
from mechanisms.planning import (
    DISSERTATION,
    Reviews,
    budget_allocations,
    compare_allocations,
    fit_classes,
    peer_review,
    simulate_classes,
)
from mechanisms.planning.assumptions import CourseParameters
from mechanisms.planning.department import Demand, error_curves, split_hours
from mechanisms.planning.planner import make_plan
from mechanisms.planning.question import Question
from mechanisms.planning.trials import Size
from tests.shared_data import DATA, real_class
from tests.stack import Stack

ROOT = Path(__file__).resolve().parents[1]
SIMULATIONS, BASELINE_CLASSES = 100, 10


@contextmanager
def timed(label: str) -> Iterator[None]:
    wall, processor = time.perf_counter(), time.process_time()
    yield
    print(
        f"{label}: {time.perf_counter() - wall:.2f} s, {time.process_time() - processor:.2f} s of processor"
    )


def show(table: pd.DataFrame) -> None:
    print(table.to_string(float_format="{:.3f}".format), end="\n\n")


def figure_3_6() -> None:
    with timed(f"Figure 3.6, {SIMULATIONS} classes for each allocation"):
        table = compare_allocations(simulate_classes(SIMULATIONS), budget_allocations(120, 480, 60))
    for column in ("value", "se", "peer_part"):
        print(column)
        show(table.pivot_table(column, ["statistic", "score", "instructor"], "peers_per_submission"))


def speed() -> None:
    rows = {}
    for students, each in ((20, 3), (120, 4), (1_000, 4), (100_000, 4), (100_000, 20)):
        question = Question(students, students * each, students, staff_grades=students // 2)
        rows[f"{students:,} students, {each} reviews"] = _planning_times(question)
    rows["120 students, in reverse"] = _planning_times(Question(120, 480, 120, target_error=1.05))
    show(pd.DataFrame(rows, index=["first answer, s", "final answer, s", "processor, s", "classes"]).T)

    budget = ["--students", "120", "--peer-reviews", "480", "--staff-grades", "60", "--json"]
    started = time.perf_counter()
    subprocess.run([sys.executable, ROOT / "manage.py", "plan", *budget], check=True, capture_output=True)
    print(f"The plan command, from start to end: {time.perf_counter() - started:.2f} s")

    classes = simulate_classes(SIMULATIONS)
    reviews = peer_review(classes, 480)
    with timed(f"{SIMULATIONS} classes fitted as a batch"):
        batched = fit_classes(classes, reviews)
    with timed(f"Baseline: {BASELINE_CLASSES} of them through estimate_grades, one at a time"):
        alone = [_fit_alone(reviews, place) for place in range(BASELINE_CLASSES)]
    gaps = np.clip(batched.mean[:BASELINE_CLASSES], 0, DISSERTATION.top) - alone
    print(f"The two differ by {np.sqrt(np.mean(gaps**2)):.3f} points, root mean square")
    with timed("A department of 50 courses with 6 assignments each"):
        sizes = [Size(students, students, 4 * students) for students in range(30, 1030, 20)] * 6
        split_hours(10_000, [Demand(curve, 10) for curve in error_curves([(size, None) for size in sizes])])


def _planning_times(question: Question) -> list[float]:
    wall, processor, moments = time.perf_counter(), time.process_time(), []
    answer = make_plan(question, progress=lambda *_: moments.append(time.perf_counter() - wall))
    return [moments[0], moments[-1], time.process_time() - processor, answer.simulations]


def _fit_alone(reviews: Reviews, place: int) -> np.ndarray:
    table = pd.DataFrame(
        {"assignment": "a", "grader": reviews.grader[place], "author": reviews.submission[place]}
    )
    fit = estimate_grades(
        table.assign(score=reviews.score[place]), scale=(0, 5), model="pgz", priors=DISSERTATION.priors
    )
    return fit.grades.set_index(fit.grades["author"].astype(int))["grade"].sort_index().to_numpy()


def service() -> None:
    """From asking through the API, in a new embedded installation, to each answer on the websocket."""
    with Stack() as stack:
        token = stack.python(
            "from grading.actions import accounts, courses; from grading.demo.semester import SimulatedClass;"
            "user = User.objects.create_user('a@example.edu', can_create_courses=True);"
            "SimulatedClass(courses.create_course(user, title='A').members.get(), 120).set_up('Essay', None);"
            "print(accounts.create_token(user, 'benchmark'))"
        ).split()[-1]
        address, headers = f"ws://127.0.0.1:{stack.port}/ws/courses/1", {"Authorization": f"Token {token}"}
        with connect(address, additional_headers=headers) as socket:
            started, moments = time.perf_counter(), []
            stack.api(token).post("assignments/1/plan", json={"hours": 11.5}).raise_for_status()
            for answer in filter(None, (json.loads(message).get("answer") for message in socket)):
                moments.append(time.perf_counter() - started)
                if answer["is_final"]:
                    break
    print(
        f"The service: a first answer in {moments[0]:.2f} s, and the last of {len(moments)} in {moments[-1]:.2f} s"
    )


def real_classes() -> None:
    """With a random fifth of the staff grades shown: the gap from staff that is predicted, and that on the rest."""
    if not DATA.is_dir():
        print("The real classes are skipped, because ../shared/data is absent.")
        return
    rows = {}
    for name in ("hg-maib", "xu-ds-class1", "xu-ds-class3", "xu-db-10pt", "auckland-r"):
        reviews, staff, scale = real_class(name)
        squares = np.mean(
            [np.square(_gaps(prepare(reviews, staff, scale), scale, seed)) for seed in range(5)], axis=0
        )
        rows[name] = np.sqrt(squares)
    show(pd.DataFrame(rows, index=["the dissertation's parameters", "the course's own", "realised"]).T)


def _gaps(whole: Classroom, scale: Scale, seed: int) -> list[float]:
    reviewed, known = whole.review_counts() > 0, np.unique(whole.staff_submission)
    shown = whole.revealing(np.random.default_rng(seed).choice(known, len(known) // 5, replace=False))
    fit = fit_classroom(shown)
    hidden = reviewed[whole.staff_submission] & ~np.isin(whole.staff_submission, shown.staff_submission)
    gaps = (fit.belief.table().grade[whole.staff_submission] - whole.staff_score)[hidden]
    size, peer_reviews = (
        count // len(whole.assignments) for count in (int(reviewed.sum()), len(whole.review_score))
    )
    question = Question(size, peer_reviews, size, staff_grades=size // 5, scale=scale, staff_only=0)
    answers = [
        make_plan(replace(question, course=course), 40, seed)
        for course in (None, CourseParameters.of(shown, fit))
    ]
    return [*(answer.plans[0].check_gap or np.nan for answer in answers), np.sqrt(np.mean(gaps**2))]


PARTS = {
    "speed": speed,
    "service": service,
    "figure-3.6": figure_3_6,
    "real-classes": real_classes,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
