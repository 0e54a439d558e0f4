from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone
from django.utils.html import escape

from grading.actions import assignments, checks, estimates
from grading.exports import grades_table
from grading.models import Claim, Estimate, Role
from grading.supervision import Supervision
from mechanisms import estimate_grades
from mechanisms.errors import InputError
from mechanisms.models import MODELS
from tests.fixtures import browser_of, import_table, new_member, run_jobs, simulated_reviews


def grades(assignment):
    return Supervision(assignment).table.set_index("label")["grade"]


def test_the_service_gives_the_grades_that_the_function_does(fitted):
    expected = estimate_grades(simulated_reviews()[0].assign(assignment="a")).grades
    np.testing.assert_allclose(grades(fitted), expected["grade"])


def test_a_check_moves_the_other_grades_at_once_and_the_refit_agrees(fitted, ta):
    before, uncertainty = grades(fitted), Supervision(fitted).uncertainty
    low_mark = round(before["s000"] - 2, 1)
    checks.check_submission(ta, fitted.submissions.get(label="s000"), low_mark)
    at_once = grades(fitted)
    assert at_once["s000"] == low_mark
    assert (at_once - before).drop("s000").mean() < -0.1
    assert Supervision(fitted).uncertainty < uncertainty
    assert not Supervision(fitted).is_current
    run_jobs()
    assert Supervision(fitted).is_current
    assert (grades(fitted) - at_once).abs().mean() < 0.25
    assert [point.checks for point in fitted.uncertainty_points.all()] == [0, 1]


def test_several_staff_grades_are_averaged_and_ones_own_is_replaced(fitted, ta, instructor):
    submission = fitted.submissions.first()
    for member, score in [(ta, 2), (ta, 4), (instructor, 7)]:
        checks.check_submission(member, submission, score)
    assert grades(fitted)[submission.label] == 5.5


def test_a_withdrawn_check_never_shows_as_an_estimate(fitted, ta):
    original = grades(fitted)["s000"]
    check = checks.check_submission(ta, fitted.submissions.get(label="s000"), 0)
    run_jobs()
    checks.withdraw_check(ta, check)
    assert np.isnan(grades(fitted)["s000"])
    run_jobs()
    assert grades(fitted)["s000"] == original


@pytest.mark.parametrize("score", [-0.1, 10.1, float("nan")])
def test_a_grade_off_the_scale_is_refused(fitted, ta, score):
    with pytest.raises(InputError, match="from 0 to 10"):
        checks.check_submission(ta, fitted.submissions.first(), score)


def test_unreviewed_work_has_no_grade_and_is_checked_first(fitted, instructor):
    import_table(instructor, fitted, "grader,author,score\ns001,late,\ns002,s001,5\n")
    run_jobs()
    assert np.isnan(grades(fitted)["late"])
    assert Supervision(fitted).suggestion(instructor).submission.label == "late"
    assert grades_table(fitted).set_index("author")["grade"].isna().sum() == 1


def test_each_ta_holds_a_different_submission_until_it_lapses(fitted, course):
    staff = [new_member(course, Role.TA) for _ in range(5)]
    shown = Claim(submission=Supervision(fitted).suggestion(staff[0]).submission, reason="Shown to all.")
    held = [checks.claim_next(member, fitted, shown).submission for member in staff[:4]]
    assert len(set(held)) == 4
    assert checks.claim_next(staff[0], fitted).submission == held[0]
    Claim.objects.update(claimed_at=timezone.now() - timedelta(hours=3))
    assert checks.claim_next(staff[4], fitted, shown).submission == shown.submission


def test_checking_everything_leaves_nothing_and_no_uncertainty(fitted, ta):
    seen = []
    while claim := checks.claim_next(ta, fitted):
        seen.append(checks.check_submission(ta, claim.submission, 6).submission_id)
    assert len(set(seen)) == len(seen) == 24
    assert Supervision(fitted).uncertainty == 0
    assert browser_of(ta).get(f"/assignments/{fitted.pk}/live").status_code == 200


def test_a_claimed_submissions_scores_are_hidden_from_its_checker_alone(fitted, ta, instructor):
    submission = checks.claim_next(ta, fitted).submission
    for address in (submission.get_absolute_url(), f"/assignments/{fitted.pk}/live"):
        assert "until you have graded it" in browser_of(ta).get(address).text.replace(
            "hidden from you until", ""
        )
        assert "until you have graded it" not in browser_of(instructor).get(address).text.replace(
            "hidden from you until", ""
        )


def test_a_stale_fit_never_replaces_a_newer_one(fitted, course):
    estimates.store_estimates(course, course.inputs_revision - 1, [])
    assert Estimate.objects.filter(assignment=fitted).exists()


def test_assignments_keep_their_own_scales_and_models(fitted, instructor, course):
    other = assignments.create_assignment(instructor, course, title="Report", scale_high=100, model="median")
    reviews = simulated_reviews(seed=1)[0].eval("score = score * 10")
    import_table(instructor, other, reviews)
    run_jobs()
    np.testing.assert_allclose(grades(other), reviews.groupby("author")["score"].median())
    assert Supervision(fitted).estimate.model == "calibrated"
    assert grades(fitted).between(0, 10).all()


def test_the_scale_cannot_shrink_past_a_score(fitted, instructor):
    with pytest.raises(InputError, match="off this scale"):
        assignments.update_assignment(instructor, fitted, scale_high=5)
    fitted.refresh_from_db()
    assert fitted.scale_high == 10


def test_the_table_sorts_and_searches(fitted, ta):
    def labels(query):
        return [
            row["label"]
            for row in browser_of(ta).get(f"/assignments/{fitted.pk}/live?{query}").context["rows"]
        ]

    assert labels("sort=-grade")[0] == grades(fitted).idxmax()
    assert labels("q=s01") == [f"s01{digit}" for digit in range(10)]
    assert labels("sort=nonsense&page=x") == sorted(grades(fitted).index)


def test_ids_stay_text_in_pages_and_exports(assignment, instructor):
    import_table(instructor, assignment, "grader,author,score\nNA,=1+1,5\nNA,<b>007,6\n")
    run_jobs()
    browser = browser_of(instructor)
    assert "&lt;b&gt;007" in browser.get(f"/assignments/{assignment.pk}/live").text
    export = browser.get(f"/assignments/{assignment.pk}/grades.csv").text
    assert "=1+1" in export
    assert ",=1+1" not in export


def test_the_live_page_shows_evidence_from_the_courses_own_staff_grades(fitted, instructor):
    browser, truth = browser_of(instructor), simulated_reviews()[1]
    import_table(
        instructor,
        fitted,
        "author,score\n" + "".join(f"{name},{grade}\n" for name, grade in truth.items()),
        "staff",
    )
    browser.post(f"/assignments/{fitted.pk}/evidence")
    run_jobs()
    page = browser.get(f"/assignments/{fitted.pk}/live")
    errors = {row["model"]: row["rmse"] for row in page.context["evidence"].result["models"]}
    assert errors["calibrated"] < errors["mean"]
    assert "The course replayed" in page.text


def test_choosing_a_model_warns_that_pg3_uses_the_author(fitted, instructor):
    assert escape(MODELS["pg3"].caution) in browser_of(instructor).get(f"/assignments/{fitted.pk}/model").text
