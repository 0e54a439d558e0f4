import numpy as np
import pytest

from simulations.supervising.cohorts import GENERATORS, simulated_cohort


def test_each_generator_errs_as_the_caption_of_table_1_says():
    cohort = simulated_cohort(list(GENERATORS), 1000, 4, np.random.default_rng(0))
    errors = cohort.scores - cohort.truth[:, cohort.graph.review_submission]
    assert errors.mean(axis=1) == pytest.approx([0] * 4 + [1.2] * 4, abs=0.1)
    variances = [1 / one.eta + 1 / (one.theta_0 + 7.5 * one.theta_1) for one in GENERATORS]
    assert errors.var(axis=1) == pytest.approx(variances, rel=0.12)
    competence = cohort.truth[:, cohort.graph.review_grader]
    noise, knowledge = (np.corrcoef(competence[place], errors[place] ** 2)[0, 1] for place in (1, 2))
    assert knowledge < -0.05 < noise


@pytest.mark.parametrize(("students", "reviews"), [(4, 1), (8, 7), (56, 10)])
def test_everyone_gives_and_gets_as_many_reviews_and_none_of_their_own(students, reviews):
    graph = simulated_cohort(list(GENERATORS), students, reviews, np.random.default_rng(1)).graph
    assert set(graph.review_counts()) == set(np.bincount(graph.review_grader)) == {reviews}
    assert (graph.review_grader != graph.review_submission).all()
