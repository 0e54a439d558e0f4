"""Each mechanism against its authors' results, or against its definition worked out the slow way."""

from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, norm

from mechanisms import metagrade
from mechanisms.metagrading import DISSERTATION, MECHANISMS, Options, Reports
from mechanisms.metagrading.estimation import estimate
from simulations.measures import tau
from tests.semesters import one_submission, semester
from tests.shared_data import DATA, needs_shared_data

PAPER = Options(False, DISSERTATION)


def ragged():
    """Twelve students, a quarter of whose reviews are missing."""
    reports = semester(students=12, assignments=1).reports
    return without(reports, np.random.default_rng(0).random(len(reports.score)) < 0.25)


def without(reports, dropped):
    kept = {name: getattr(reports, name)[~dropped] for name in ("score", "grader", "submission")}
    return replace(reports, **kept)


def ratio_under_pg1(x, y):
    joint = multivariate_normal([7, 7], [[2.8, 2.1], [2.1, 2.8]]).pdf([x, y])
    return joint / np.prod(norm.pdf([x, y], 7, 2.8**0.5))


@needs_shared_data
def test_scores_agree_with_the_authors_program():
    reviews, expected = (
        pd.read_csv(DATA / "reference" / f"semester-{name}.csv") for name in ("reviews", "scores")
    )
    cases = expected.groupby(["mechanism", "bias_correction"])
    assert len(cases) == 7
    for (name, correction), theirs in cases:
        ours = metagrade(reviews, None, (0, 10), name, correction, priors={"mu_s": 7, "tau_s": 1 / 2.1})
        both = ours.merge(theirs, on="grader")
        assert both["score_x"].corr(both["score_y"]) > (0.999 if name.startswith("phi") else 0.999999), name


@needs_shared_data
def test_as_published_the_dissertations_integrity_figures_return():
    published = pd.read_csv(DATA / "published" / "measurement-integrity.csv")
    rows = published.query("experiment == 'integrity' and metric == 'tau' and x == 3")
    terms = {c: [semester(seed, 500, 3, clustered=c) for seed in range(16)] for c in (False, True)}
    assert len(rows) > 12
    for row in rows.itertuples():
        options = Options(row.bias_correction, DISSERTATION, as_published=True)
        ours = pd.Series(
            tau(
                MECHANISMS[row.mechanism].scores(term.reports, replace(options, seed=seed)),
                -term.squared_error(),
            )
            for seed, term in enumerate(terms[row.mechanism == "dmi"])
        )
        assert ours.mean() == pytest.approx(row.mean, abs=3 * np.hypot(row.se, ours.sem()) + 0.01), (
            row.mechanism
        )


def test_only_the_published_form_clamps_infinities_and_depends_on_the_seed():
    reports, mechanism = semester().reports, MECHANISMS["phi-kl"]
    first, again, second = (mechanism.scores(reports, Options(as_published=True, seed=s)) for s in (0, 0, 1))
    assert -np.inf < first.min() < -1e16
    assert np.array_equal(first, again)
    assert not np.array_equal(first, second)
    assert mechanism.scores(reports, Options()).min() > -10


@pytest.mark.parametrize(
    ("divergence", "subgradient", "conjugate"),
    [
        ("tvd", lambda x: np.sign(x - 1) / 2, lambda y: y),
        ("kl", lambda x: 1 + np.log(x), lambda y: np.exp(y - 1)),
        ("chi2", lambda x: 2 * x, lambda y: y**2 / 4 + 1),
        ("h2", lambda x: 1 - x**-0.5, lambda y: y / (1 - y)),
    ],
)
def test_the_parametric_pairing_is_the_mean_over_all_penalty_tasks(divergence, subgradient, conjugate):
    reports = ragged()
    given = [
        dict(zip(reports.submission[mine], reports.score[mine], strict=True))
        for mine in reports.grader == np.c_[:12]
    ]
    payments = MECHANISMS[f"phi-p-{divergence}"].pay(reports, PAPER)
    for review in range(0, len(payments), 3):
        own, shared, pairings = given[reports.grader[review]], reports.submission[review], []
        for peer in (peer for peer in given if shared in peer and peer is not own):
            tasks = [(own[p], peer[q]) for p in own for q in peer if len({p, q, shared}) == 3]
            if tasks:
                penalty = np.mean([conjugate(subgradient(ratio_under_pg1(*task))) for task in tasks])
                pairings.append(subgradient(ratio_under_pg1(own[shared], peer[shared])) - penalty)
        assert payments[review] == pytest.approx(
            pd.Series(pairings, dtype=float).mean(), abs=1e-3, nan_ok=True
        )


@pytest.mark.parametrize("name", ["phi-p-tvd", "dmi"])
def test_the_draws_of_the_published_form_average_to_the_real_one(name):
    reports = semester(students=12, assignments=2, clustered=True).reports
    draws = [MECHANISMS[name].scores(reports, replace(PAPER, as_published=True, seed=s)) for s in range(400)]
    assert np.mean(draws, axis=0) == pytest.approx(MECHANISMS[name].scores(reports, PAPER), abs=0.04)


def test_the_counted_pairing_scores_a_submission_by_the_counts_of_the_others():
    reports = semester(students=12, assignments=1).reports
    scores = reports.score.astype(int).reshape(12, 4)

    def smoothed_ratio(sample, x, y):
        joint = sum(pair == (x, y) for row in sample for pair in permutations(row, 2))
        return (joint + 1) / (12 * len(sample) * np.mean(sample == x) * np.mean(sample == y) + 1)

    def other_reviews(review):
        return np.flatnonzero((reports.grader == reports.grader[review]) & (reports.submission != 0))

    pairings = [
        1
        + np.log(smoothed_ratio(scores[1:], scores[0, 0], scores[0, peer]))
        - np.mean(
            [
                smoothed_ratio(scores, reports.score[p], reports.score[q])
                for p in other_reviews(0)
                for q in other_reviews(peer)
                if reports.submission[p] != reports.submission[q]
            ]
        )
        for peer in (1, 2, 3)
    ]
    assert MECHANISMS["phi-kl"].pay(reports, PAPER)[0] == pytest.approx(np.mean(pairings))


def test_phi_star_meets_the_estimate_of_the_others_and_of_unseen_work():
    reports = semester(students=12, assignments=1).reports
    fit, payments = estimate(reports, PAPER), MECHANISMS["phi-star-kl"].pay(reports, PAPER)
    for review in (0, 17, 30):
        mine = reports.grader == reports.grader[review]
        rest = (reports.submission == reports.submission[review]) & ~mine
        weights = np.r_[2.1**-0.5, fit.reliability[rest] ** 0.5]
        partner = np.average(np.r_[7, (reports.score - fit.bias)[rest]], weights=weights)
        unseen = np.delete(fit.grade[::4], reports.submission[mine])
        others = reports.score[mine & (np.arange(48) != review)]
        penalty = np.mean([ratio_under_pg1(x, y) for x in others for y in unseen])
        expected = 1 + np.log(ratio_under_pg1(reports.score[review], partner)) - penalty
        assert payments[review] == pytest.approx(expected, abs=0.02)


def test_dmi_is_the_mean_product_of_determinants_over_all_splits():
    high = np.array([[1, 1, 0, 0, 1, 0], [1, 0, 0, 0, 1, 1]])
    reports = Reports(
        high.ravel() * 10.0, np.repeat([0, 1], 6), np.tile(np.arange(6), 2), np.zeros(6, int), 2
    )

    def determinant(tasks):
        return np.linalg.det(np.histogram2d(*high[:, list(tasks)], bins=2, range=[[0, 1], [0, 1]])[0])

    products = [determinant(half) * determinant({*range(6)} - {*half}) for half in combinations(range(6), 3)]
    assert MECHANISMS["dmi"].scores(reports, PAPER) == pytest.approx(np.mean(products) / 9)


def test_the_novel_mechanisms_follow_their_formulas():
    reports, options = semester().reports, Options(True, DISSERTATION)
    fit, mine = estimate(reports, options), reports.grader == 0
    x, y = (reports.score - fit.bias)[mine], fit.grade[mine]
    spread = np.sqrt(2.1 + 1 / fit.reliability)
    partners = np.isin(reports.submission, reports.submission[mine]) & ~mine
    expected = {
        "amse-p": np.mean(0.1 * (x - 7) ** 2 - (x - y) ** 2),
        "r2": 1 - np.mean((x - y) ** 2) / y.var(),
        "corr": np.corrcoef(x, y)[0, 1],
        "mcc": np.mean(2.1 / (np.repeat(spread[mine], 3) * spread[partners])),
    }
    assert {name: MECHANISMS[name].scores(reports, options)[0] for name in expected} == pytest.approx(
        expected
    )


@pytest.mark.parametrize("correction", [True, False])
def test_the_local_refit_of_loo_tracks_refitting_the_whole_class(correction):
    term = semester(assignments=2)
    reports, options = term.reports, Options(correction, DISSERTATION, estimate_bias=correction)

    def errors(subset):
        return (subset.by_submission.mean(estimate(subset, options).grade) - reports.truth) ** 2

    slow = [
        (errors(without(reports, mine)) - errors(reports))[reports.submission[mine]].mean()
        for mine in reports.grader == np.c_[:40]
    ]
    assert np.corrcoef(MECHANISMS["loo"].scores(reports, options), slow)[0, 1] > 0.97


def test_workshop_gives_moodles_grades():
    def grades(reviews, top=100):
        return metagrade(reviews, scale=(0, top), mechanism="workshop")["meta_grade"].tolist()

    assert grades(one_submission(60, 70, 95)) == pytest.approx([99.0769, 100, 85.5769], abs=1e-4)
    assert grades(one_submission(10, 90)) == [100, 100]
    assert grades(one_submission(10)) == [100]
    # Criteria out of 20 and of 5. The first is 65, 75 and 100 per cent; all agree on the second.
    rubric = pd.concat(
        [
            one_submission(13, 15, 20).assign(criterion="ideas"),
            one_submission(5, 5, 5).assign(criterion="style"),
        ],
        ignore_index=True,
    )
    assert grades(rubric, 25) == pytest.approx([100 - 0.9231 / 2, 100, 100 - 14.4231 / 2], abs=1e-4)
