"""A researcher's own class, prepared as in section 4.2.2 of the dissertation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gradefiles.console import notify
from mechanisms.classroom import Classroom
from mechanisms.errors import InputError
from mechanisms.estimate import fit_classroom
from mechanisms.metagrading import DISSERTATION, Reports
from mechanisms.metagrading.grouping import Grouping
from mechanisms.metagrading.reports import TOP
from simulations.agents import Semester
from simulations.experiment import Study, Unit, batches
from simulations.peers.settings import STAFF_ONLY
from simulations.peers.terms import Scorer, Variant, variants
from simulations.strategies import Sight

FEWEST_STUDENTS = 4
_REVIEWS_IN_A_UNIT = 200_000  # about a second's work for the usual mechanisms


@dataclass(frozen=True, eq=False)
class RealClass:
    semester: Semester  # a true grade that is not known is NaN
    priors: Mapping[str, float]

    def batches(self, total: int, scorings: int) -> list[Unit]:
        """`total` repetitions, each of which scores the class so many times."""
        reviews = max(len(self.semester.reports.score), 4000)
        return batches(total, max(_REVIEWS_IN_A_UNIT // (reviews * scorings), 1))

    def scorers(self, study: Study[Any], chosen: list[list[Any]], repeat: int) -> list[Scorer]:
        seed = int(study.rng("luck", repeat).integers(2**63))
        return [Scorer.of(Variant(*one), study.settings, self.priors, seed) for one in chosen]


def prepared(study: Study[Any]) -> RealClass:
    """Thin reviews dropped, scores rounded to 0..10, and a normal prior fitted to the true grades."""
    classroom = study.classroom
    assert classroom is not None
    whole = Reports.of(classroom)
    kept = well_covered(whole)
    graders = Grouping.by(whole.grader[kept])
    if graders.size < FEWEST_STUDENTS:
        raise InputError(
            f"Only {graders.size} reviewers are left once each has two reviews in an assignment and each "
            f"submission has two reviewers. The experiment needs {FEWEST_STUDENTS}."
        )
    used, submission = np.unique(whole.submission[kept], return_inverse=True)
    truth = np.rint(_true_grades(classroom, whole, study)[used]).clip(0, TOP)
    known = truth[~np.isnan(truth)]
    if not len(known) or not np.ptp(known):
        raise InputError(
            "The true grades are missing or all equal once rounded to 0..10, so no prior can be fitted. "
            "Check --staff, --scale and --truth."
        )
    score, assignment_of = np.rint(whole.score[kept]), Grouping.by(whole.assignment_of[used]).index
    # The mechanisms are judged by the staff's grades, so they must not see them.
    reports = Reports(score, graders.index, submission, assignment_of, graders.size, truth=truth)
    sight = Sight(score, known.mean(), np.zeros(len(score)), study.rng("noise").standard_normal(len(score)))
    unknown = np.full(graders.size, np.nan)
    priors = {**DISSERTATION, "mu_s": known.mean(), "tau_s": 1 / known.var()}
    return RealClass(Semester(reports, truth[submission], sight, bias=unknown, effort=unknown), priors)


def well_covered(reports: Reports) -> np.ndarray:
    """Which reviews remain once every grader has two in the assignment, and every submission has two."""
    kept = np.ones(len(reports.score), bool)
    while True:
        fewest = np.minimum(*(one.spread(one.sum(kept)) for one in (reports.by_batch, reports.by_submission)))
        if (fewest[kept] >= 2).all():
            return kept
        kept &= fewest >= 2


def usable_variants(study: Study[Any], real: RealClass) -> list[list[Any]]:
    """Those that can score this class. Tells of the others, and of how the class was prepared."""
    assert study.classroom is not None
    reports, truth = real.semester.reports, study.settings.truth
    notices = [
        f"Kept {len(reports.score):,} of {len(study.classroom.review_score):,} reviews, by {reports.graders:,} "
        f"students. The prior has mean {real.priors['mu_s']:.2f} and sd {real.priors['tau_s'] ** -0.5:.2f}, of 10."
    ]
    if truth != STAFF_ONLY and (ungraded := np.isnan(study.classroom.staff_means()).sum()):
        notices.append(
            f"{ungraded:,} submissions have no staff grade, so the {truth} model's grade stands as their truth. "
            f"That flatters mechanisms that reward consensus; --truth {STAFF_ONLY} measures on staff grades alone."
        )
    usable = []
    for scorer in real.scorers(study, [list(one) for one in variants(study.settings)], 0):
        try:
            scorer(reports)
            usable.append(list(scorer.variant))
        except InputError as error:
            notices.append(f"{scorer.variant.mechanism} is left out. {error}")
    notify(dict.fromkeys(notices))
    if not usable:
        raise InputError("None of the chosen mechanisms can score this class.")
    return usable


def first_assignments(reports: Reports, count: int) -> Reports:
    """The reviews of the term so far. Submissions are numbered in order of assignment."""
    kept, submissions = reports.by_assignment.index < count, np.searchsorted(reports.assignment_of, count)
    return replace(
        reports,
        score=reports.score[kept],
        grader=reports.grader[kept],
        submission=reports.submission[kept],
        assignment_of=reports.assignment_of[:submissions],
        truth=None if reports.truth is None else reports.truth[:submissions],
    )


def _true_grades(classroom: Classroom, reports: Reports, study: Study[Any]) -> np.ndarray:
    assert reports.staff is not None
    ungraded = np.isnan(reports.staff)
    if study.settings.truth == STAFF_ONLY or not ungraded.any():
        return reports.staff
    grades = fit_classroom(classroom, study.settings.truth, seed=study.seed).grades["grade"].to_numpy()
    low, high = classroom.low[classroom.assignment_of], classroom.high[classroom.assignment_of]
    return np.where(ungraded, np.round(TOP * (grades - low) / (high - low), 9), reports.staff)
