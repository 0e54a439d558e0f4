import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mechanisms import metagrade
from mechanisms.classroom import prepare
from mechanisms.errors import InputError
from mechanisms.metagrading import MECHANISMS, Options, Reports, grouping, metagrade_classroom
from tests.semesters import careful_class, one_submission, semester
from tests.shared_data import CLASS_SCALES, needs_shared_data, real_class

every_mechanism = pytest.mark.parametrize("name", MECHANISMS.names())
CLUSTERED = semester(clustered=True).table()  # which every mechanism can score


def assert_sound_or_refused(classroom, name, bias_correction=True):
    try:
        with np.errstate(all="raise", under="ignore"):
            table = metagrade_classroom(classroom, name, bias_correction)
    except InputError as error:
        assert name != "balanced"
        assert "needs" in str(error)
        return None
    assert np.isfinite(table[["score", "meta_grade", "bias", "consistency"]].to_numpy()).all(), name
    assert table["meta_grade"].between(0, 100).all(), name
    assert table["score"].abs().max() < 1e6, name
    assert table["reviews"].sum() == len(classroom.review_score)
    return table


@given(
    st.dictionaries(
        st.tuples(st.sampled_from("12"), st.sampled_from("abcdef"), st.sampled_from("uvwxyz")),
        st.sampled_from([0, 10, 10, 7]) | st.floats(0, 10),
        min_size=1,
        max_size=50,
    ),
    st.dictionaries(st.tuples(st.sampled_from("123"), st.sampled_from("tuvw")), st.integers(0, 10)),
    st.booleans(),
)
def test_any_ragged_course_gets_finite_grades_or_a_reason(scores, checks, bias_correction):
    reviews = pd.DataFrame(
        [(*k, v) for k, v in scores.items()], columns=["assignment", "grader", "author", "score"]
    )
    staff = pd.DataFrame([(*k, v) for k, v in checks.items()], columns=["assignment", "author", "score"])
    classroom = prepare(reviews, staff, (0, 10))
    for name in MECHANISMS.names():
        assert_sound_or_refused(classroom, name, bias_correction)


@needs_shared_data
@pytest.mark.parametrize("real", CLASS_SCALES)
def test_every_mechanism_but_dmi_scores_a_real_class(real):
    reviews, staff, scale = real_class(real)
    for classroom in (prepare(reviews, None, scale), prepare(reviews, staff, scale)):
        refused = [name for name in MECHANISMS.names() if assert_sound_or_refused(classroom, name) is None]
        assert refused == ["dmi"]


@every_mechanism
def test_neither_seed_nor_row_order_nor_names_matter(name):
    renamed = CLUSTERED.assign(grader=CLUSTERED["grader"].str[::-1], author=CLUSTERED["author"].str[::-1])
    other = metagrade(renamed.sample(frac=1, random_state=1), mechanism=name, seed=9)
    other = other.assign(grader=other["grader"].str[::-1]).sort_values("grader", ignore_index=True)
    pd.testing.assert_frame_equal(other, metagrade(CLUSTERED, mechanism=name), atol=1e-6)


@every_mechanism
def test_each_assignment_may_have_its_own_scale(name):
    scales = {"a1": (0, 100), "a2": (1, 4), "a3": (-5, 5)}
    low, high = np.array(CLUSTERED["assignment"].map(scales).tolist()).T
    rescaled = CLUSTERED.assign(score=low + CLUSTERED["score"] * (high - low) / 10)
    pd.testing.assert_frame_equal(
        metagrade(rescaled, scale=scales, mechanism=name), metagrade(CLUSTERED, mechanism=name)
    )


def test_priors_are_in_the_points_of_the_course():
    priors = {"mu_s": 6, "tau_s": 0.5, "alpha_tau": 5, "beta_tau": 4, "tau_b": 2}
    percent = {"mu_s": 60, "tau_s": 0.005, "alpha_tau": 5, "beta_tau": 400, "tau_b": 0.02}
    expected = metagrade(CLUSTERED, mechanism="mse-p", priors=priors)
    rescaled = CLUSTERED.assign(score=10 * CLUSTERED["score"])
    pd.testing.assert_frame_equal(metagrade(rescaled, None, (0, 100), "mse-p", priors=percent), expected)
    assert not np.allclose(expected["score"], metagrade(CLUSTERED, mechanism="mse-p")["score"])


@every_mechanism
def test_bias_correction_matters_exactly_where_the_registry_says(name):
    on, off = (metagrade(CLUSTERED, mechanism=name, bias_correction=choice) for choice in (True, False))
    assert on.equals(off) != MECHANISMS[name].corrects_bias


@pytest.mark.parametrize("name", [name for name in MECHANISMS.names() if name != "workshop"])
def test_a_reviewer_with_one_unconfirmed_review_is_graded_as_typical(name):
    lone = pd.DataFrame([{"assignment": "a1", "grader": "zoe", "author": "late", "score": 7}])
    grades = metagrade(pd.concat([CLUSTERED, lone], ignore_index=True), mechanism=name).set_index("grader")
    assert grades["reviews"]["zoe"] == 1
    assert grades["meta_grade"].min() < grades["meta_grade"]["zoe"] < grades["meta_grade"].max()


@every_mechanism
def test_agreeing_with_staff_against_the_crowd_gains(name):
    reviews, staff = careful_class(clustered=True)
    theirs = staff.merge(reviews.loc[reviews["grader"] == "s00", ["assignment", "author"]])
    # On this reviewer's submissions everybody else gives full marks.
    shared = reviews["author"].isin(theirs["author"]) & (reviews["grader"] != "s00")
    reviews.loc[shared, "score"] = 10
    without, checked = (metagrade(reviews, s, mechanism=name).set_index("grader") for s in (None, theirs))
    crowd = reviews.loc[shared, "grader"].unique()
    for column in ("score", "meta_grade"):
        lead = [table[column]["s00"] - table[column][crowd].mean() for table in (without, checked)]
        assert lead[1] > max(lead[0], 0), column


def test_a_course_without_usable_reviews_has_no_reviewers():
    table = metagrade(one_submission(np.nan))
    assert table.empty
    assert list(table) == ["grader", "score", "meta_grade", "reviews"]


@pytest.mark.parametrize(
    ("reviews", "name", "reason"),
    [
        (semester().table(), "dmi", "DMI needs clusters"),
        (one_submission(6), "mse", "a submission with two reviews"),
        (one_submission(6, 7), "phi-kl", "also review other work"),
        (one_submission(6, 7), "vibes", "no mechanism named 'vibes'"),
    ],
)
def test_a_mechanism_that_the_course_cannot_support_says_why(reviews, name, reason):
    with pytest.raises(InputError, match=reason):
        metagrade(reviews, mechanism=name)


def test_too_many_pairs_are_refused_but_not_by_the_default():
    count = int((2 * grouping.MOST_PAIRS) ** 0.5) + 2
    reports = Reports(
        np.arange(count) % 11.0, np.arange(count), np.zeros(count, int), np.zeros(1, int), count
    )
    with pytest.raises(InputError, match="such as balanced"):
        MECHANISMS["loo"].scores(reports, Options())
    assert np.isfinite(MECHANISMS["balanced"].scores(reports, Options())).all()


def test_the_registry_is_light_to_import():
    code = "import sys, mechanisms.metagrading; sys.exit(bool({'jax', 'scipy.stats'} & sys.modules.keys()))"
    subprocess.run([sys.executable, "-c", code], check=True)
