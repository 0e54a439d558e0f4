"""Every model on every real class, and the default against the true model on simulated classes.

Run: python -m benchmarks.accuracy [MODEL ...]
"""

import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks.simulated_classes import SOURCES
from mechanisms.classroom import Classroom, prepare
from mechanisms.estimate import fit_classroom
from mechanisms.models import DEFAULT_MODEL, MODELS
from mechanisms.models.averages import peer_means
from tests.shared_data import CLASS_SCALES, DATA, real_class

STAFF_SHARE = 0.2
SEEDS = range(10)
SET_APART = "mi-mooc"  # Its few staff grades are of atypically weak work, so it is left out of the summary.
SUMMARISED = [name for name in CLASS_SCALES if name != SET_APART]


class Accuracy(NamedTuple):
    error: float
    """RMSE on the hidden staff grades, as a share of the plain mean's."""
    coverage: float

    def __str__(self) -> str:
        return f"{self.error:.2f} ({self.coverage:.0%})"


def reveal(classroom: Classroom, share: float, seed: int) -> Classroom:
    """The class with a random share of each assignment's staff grades."""
    rng, graded = np.random.default_rng(seed), np.unique(classroom.staff_submission)
    by_assignment = [
        graded[classroom.assignment_of[graded] == code] for code in range(len(classroom.assignments))
    ]
    chosen = [rng.choice(rows, round(share * len(rows)), replace=False) for rows in by_assignment]
    return classroom.revealing(np.concatenate(chosen))


def accuracy(classroom: Classroom, model: str, share: float, seeds: Iterable[int]) -> Accuracy:
    truth, plain = classroom.staff_means(), peer_means(classroom)[0]
    trials = []
    for seed in seeds:
        grades = fit_classroom(reveal(classroom, share, seed), model, seed=seed).grades
        hidden = ~grades.staff_graded & grades.grade.notna() & ~np.isnan(truth)
        error = np.linalg.norm((grades.grade - truth)[hidden]) / np.linalg.norm((plain - truth)[hidden])
        trials.append((error, ((grades.low <= truth) & (truth <= grades.high))[hidden].mean()))
    return Accuracy(*np.mean(trials, axis=0))


def overall(classes: Iterable[Accuracy]) -> Accuracy:
    errors, coverages = np.transpose(list(classes))
    return Accuracy(float(np.exp(np.log(errors).mean())), float(coverages.mean()))


def against_true_model(
    name: str, students: int, assignments: int, share: float, seeds: Iterable[int]
) -> float:
    """The default's RMSE on the true grades, over that of the model and priors that made the class."""
    source, squares = SOURCES[name], np.zeros(2)
    for seed in seeds:
        reviews, truth = source.simulate(students, assignments, seed=seed)
        classroom = reveal(prepare(reviews, truth, source.scale), share, seed)
        if name == "pgz":
            classroom = replace(classroom, staff_score=classroom.staff_score.round())
        for place, fit in enumerate(
            [fit_classroom(classroom), fit_classroom(classroom, name, source.priors)]
        ):
            squares[place] += np.sum((fit.grades.grade - truth.score)[~fit.grades.staff_graded] ** 2)
    return float(np.sqrt(squares[0] / squares[1]))


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def real_classes(models: list[str]) -> None:
    classes = {name: prepare(*real_class(name)) for name in CLASS_SCALES}
    header("model", "staff grades", "overall", *classes)
    for share, seeds in ((STAFF_SHARE, SEEDS), (0, [0])):
        for model in models:
            found = {name: accuracy(classroom, model, share, seeds) for name, classroom in classes.items()}
            error, coverage = overall(found[name] for name in SUMMARISED)
            row(f"`{model}`", f"{share:.0%}", f"**{error:.3f}** ({coverage:.0%})", *found.values())


def simulated_classes() -> None:
    header("simulated from", "students", "assignments", "no staff grades", f"{STAFF_SHARE:.0%}")
    for name in SOURCES:
        for size in ((120, 1), (60, 4)):
            ratios = (against_true_model(name, *size, share, SEEDS) for share in (0, STAFF_SHARE))
            row(f"`{name}`", *size, *(f"{ratio:.2f}" for ratio in ratios))


def main() -> None:
    models = sys.argv[1:] or MODELS.names()
    if DATA.is_dir():
        real_classes(models)
    else:
        print("The real classes are skipped: the research data in ../shared is absent.")
    if DEFAULT_MODEL in models:
        simulated_classes()


if __name__ == "__main__":
    main()
