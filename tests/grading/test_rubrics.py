import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grading import rubrics
from grading.actions import reviews
from grading.actions.rubrics import effect_of, save_rubric
from grading.models import Review
from grading.supervision import Supervision
from mechanisms.errors import InputError
from tests.fixtures import RUBRIC, answers, browser_of, run_jobs

LONGER = [*RUBRIC, {"key": "sources", "title": "Sources", "points": 10}]


def totals():
    return list(Review.objects.order_by("pk").values_list("score", flat=True))


def test_rewording_and_reordering_are_safe_even_after_release(instructor, released):
    before, reworded = totals(), copy.deepcopy(RUBRIC[::-1])
    reworded[0]["title"] = "Prose"
    save_rubric(instructor, released, reworded)
    assert (released.rubric.version, totals()) == (3, before)
    with pytest.raises(InputError, match="only the rubric's wording"):
        save_rubric(instructor, released, LONGER, accept_effect=True)


def test_a_structural_change_shows_its_effect_first_and_can_be_undone(instructor, checking):
    before = totals()
    assert effect_of(checking, LONGER).scores == 24
    with pytest.raises(InputError, match="accepted first"):
        save_rubric(instructor, checking, LONGER)
    save_rubric(instructor, checking, LONGER, accept_effect=True)
    run_jobs()
    assert totals() == [2 * total for total in before]
    assert Supervision(checking).table["reviews"].sum() == 24
    save_rubric(instructor, checking, RUBRIC[:1], accept_effect=True)
    save_rubric(instructor, checking, RUBRIC, accept_effect=True)
    assert totals() == before


def test_the_editor_asks_before_a_structural_change(instructor, checking):
    browser, address = browser_of(instructor), f"/assignments/{checking.pk}/rubric"
    formset = browser.get(address).context["formset"]
    data = {
        field.html_name: field.value()
        for form in [formset.management_form, *formset]
        for field in form
        if field.value() is not None
    }
    assert browser.post(address, data).status_code == 302
    data["form-1-levels"] = "0 Weak\n2,5 Fair: Some slips\n5 Good"
    effect = browser.post(address, data).context["effect"]
    assert effect.new_total == 9
    browser.post(address, data | {"accept": " ".join(effect.changes)})
    checking.refresh_from_db()
    assert checking.scale_high == 9


criteria = st.dictionaries(st.sampled_from("abcde"), st.floats(0.5, 50), min_size=1).map(
    lambda points: rubrics.cleaned(
        [{"key": key, "title": key, "points": value} for key, value in points.items()]
    )
)


@given(criteria, criteria, st.floats(0, 1))
def test_an_even_share_survives_any_change_of_rubric(old, new, share):
    scores = {criterion["key"]: share * criterion["points"] for criterion in old}
    assert rubrics.carried_over(scores, old, new) == pytest.approx(share * rubrics.total(new), abs=1e-6)


def test_a_score_given_under_an_old_rubric_is_never_read_under_the_new(instructor, reviewing, students):
    student, browser = students[0], browser_of(students[0])
    submitted, drafted, open_in_a_tab = student.reviews.all()
    reviews.submit_review(student, submitted, answers(4, 6))
    reviews.save_draft(student, drafted, answers(4, 6))
    tab = {"version": 0, "rubric_version": reviewing.rubric.version, "score-idea": "4.0", "score-style": 6}
    save_rubric(instructor, reviewing, [RUBRIC[0], RUBRIC[1] | {"points": 16}], accept_effect=True)
    for review in (submitted, drafted):
        form = browser.get(review.get_absolute_url()).context["form"]
        assert (form["score-idea"].value(), form["score-style"].value()) == (4, None)
    refused = browser.post(open_in_a_tab.get_absolute_url(), tab)
    assert "changed this criterion" in refused.text
    browser.post(open_in_a_tab.get_absolute_url(), refused.context["form"].data.dict() | {"score-style": 16})
    assert list(student.reviews.counted().values_list("score", flat=True)) == [20, 20]
