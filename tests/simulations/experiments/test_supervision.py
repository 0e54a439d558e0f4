import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command

from mechanisms.classroom import prepare
from mechanisms.errors import InputError
from simulations.experiment import Study
from simulations.experiments.supervision import SUPERVISION, Settings
from tests.shared_data import DATA, needs_shared_data
from tests.simulations.in_memory import results_of, rows_of, study_of, value

SMALL = {"students": 6, "reviews_per_test": 3, "repetitions": 2, "points": 2}


def course(sizes, staff_graded, scales=(10, 10)):
    """Each assignment's peers, who hand nothing in, give the staff's grade plus a tenth of the scale."""
    rng, reviews, staff = np.random.default_rng(0), [], []
    for name, size, graded, top in zip("ab", sizes, staff_graded, scales, strict=False):
        for author, grade in enumerate(rng.uniform(0.3, 0.8, size)):
            staff += [(name, f"s{author}", top * grade)] * (author < graded)
            reviews += [
                (name, f"g{(author + step) % 5}", f"s{author}", top * (grade + 0.1)) for step in (0, 1)
            ]
    return prepare(
        pd.DataFrame(reviews, columns=["assignment", "grader", "author", "score"]),
        pd.DataFrame(staff, columns=["assignment", "author", "score"]) if staff else None,
        dict(zip("ab", [(0, top) for top in scales], strict=True)),
    )


def test_the_default_is_the_papers_design_with_mer_at_every_size():
    settings = Settings()
    cells = len(SUPERVISION.units(Study(settings))) // settings.repetitions
    mer_left_out = 4 * 6 * 8 * 5
    assert cells * 8 * len(settings.models) * len(settings.rules) == 7240 + mer_left_out


def test_checks_reviews_and_the_right_model_all_lower_the_error(tmp_path):
    options = ["--students", "16", "--generators", "bias,generous-noise", "--models", "pg1-st,pg1-stb"]
    call_command("simulate", "supervision", "--quick", *options, "--workers", "1", "--out", tmp_path)
    results = pd.read_csv(tmp_path / "results.csv")
    assert set(results.query("checked == 1 and metric == 'rmse'")["mean"]) == {0}
    assert set(results.query("checked == 1 and metric == 'tau'")["mean"]) == {1}

    def rmse(generator="bias", model="pg1-st", reviews=3, checked=0.25):
        names = {"generator": generator, "model": model, "reviews_per_test": reviews, "checked": checked}
        return value(results, rule="all", metric="rmse", **names)

    assert rmse() < min(rmse(checked=0), rmse(reviews=1), rmse(model="pg1-stb"))
    assert rmse("generous-noise", "pg1-stb") < rmse("generous-noise")
    assert rmse("all") == pytest.approx((rmse() + rmse("generous-noise")) / 2, abs=1e-5)
    overall = pd.read_csv(tmp_path / "overall.csv").query("generator == model == 'all' and metric == 'rmse'")
    mer, rnd = (value(overall, rule=rule, measure="level") for rule in ("mer", "rnd"))
    assert value(overall, rule="mer", measure="against-first-rule") == pytest.approx(mer - rnd, abs=1e-5)
    assert list(pd.read_csv(tmp_path / "orders.csv")["rule"]) == ["pmv", "mer"]
    assert {f"figure-{number}" for number in (5, 6, 7, 8)} < {path.stem for path in tmp_path.glob("*.png")}


def test_a_run_does_not_depend_on_which_others_were_asked_for():
    names = {"generator": "mixed", "model": "pg3", "rule": "pmv", "metric": "rmse", "repetition": 1}
    among, alone = (
        rows_of(SUPERVISION, study_of(SUPERVISION, **SMALL, **more))
        for more in ({}, {"generators": "mixed", "models": "pg3", "rules": "pmv"})
    )
    assert value(among, "step 1", **names) == value(alone, "step 1", **names)


def test_the_sampler_refits_any_model_in_the_same_classes():
    shared = SMALL | {"generators": "generous-bias", "rules": "rnd"}
    sampled = results_of(SUPERVISION, **shared, models="pg1-stb,mean", inference="sampler")
    quick = results_of(SUPERVISION, **shared, models="pg1-stb")
    names = {"generator": "all", "rule": "rnd", "metric": "rmse", "checked": 0.5}
    assert value(sampled, model="pg1-stb", **names) == pytest.approx(value(quick, **names), rel=0.1)
    assert value(sampled, model="pg1-stb", **names) < value(sampled, model="mean", **names)


@pytest.mark.parametrize(("scales", "error"), [((10, 10), 1), ((10, 100), 0.1)])
def test_a_real_course_is_supervised_where_staff_have_graded(scales, error):
    results = results_of(
        SUPERVISION, course((12, 9), (8, 9), scales), rules="rnd,mer", repetitions=2, points=2
    )
    rmse = results.query("metric == 'rmse'").groupby("checked")["mean"]
    assert [rmse.min()[0], rmse.max()[0]] == pytest.approx([error, error], rel=0.05)
    assert rmse.max()[0.5] < error / 4


@needs_shared_data
def test_the_papers_class_gives_figures_9_and_10(tmp_path):
    folder = DATA / "classes" / "hg-maib"
    files = ["--reviews", folder / "reviews.csv", "--staff", folder / "staff.csv", "--scale", "0:30"]
    options = ["--models", "pg1-st,pg1-stb", "--rules", "gdv", "--workers", "1", "--out", tmp_path]
    call_command("simulate", "supervision", "--quick", *files, *options)
    half = pd.read_csv(tmp_path / "results.csv").query(
        "checked == 0.5 and metric == 'rmse' and rule == 'gdv'"
    )
    assert value(half, model="pg1-st") < value(half, model="pg1-stb")
    assert {path.stem for path in tmp_path.glob("*.png")} == {"figure-9", "figure-10"}


@pytest.mark.parametrize(
    ("sizes", "settings", "message"),
    [
        (None, {"models": "calibrated"}, "needs --inference sampler"),
        (None, {"students": 8, "reviews_per_test": 8}, "too small"),
        (None, {"students": "8..300", "repetitions": 100}, "the limit is 500,000"),
        (((10,), (0,)), {}, "Give the staff's grades"),
        (((10,), (3,)), {}, "at least 4 submissions"),
        (((301,), (301,)), {}, "the limit is 300"),
    ],
)
def test_what_cannot_be_run_is_refused_before_any_work(sizes, settings, message):
    with pytest.raises(InputError, match=message):
        SUPERVISION.units(study_of(SUPERVISION, sizes and course(*sizes), **settings))
