"""Asking for a plan, and carrying it out."""

from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from grading.actions import checks, plans, release, reviews, submissions
from grading.jobs import planning, runner
from grading.models import Claim, Plan, Review
from mechanisms.errors import InputError
from tests.fixtures import answers, api_of, browser_of, end_phase, new_member, review_everything, run_jobs
from tests.planning_fixtures import answered, brief_plans  # noqa: F401

pytestmark = pytest.mark.usefixtures("brief_plans")

# Of 12 gradings, 2 are the reserve.
BUDGET = {"hours": 2, "minutes": 10}


@pytest.fixture
def handed_in(course, submitting):
    for _ in range(16):
        submissions.submit(new_member(course), submitting, text="An essay.")
    return submitting


def divide(instructor, assignment):
    last = len(answered(instructor, assignment, **BUDGET)["plans"]) - 1
    return plans.apply_plan(instructor, assignment, last).applied


def work_the_queue(member, assignment):
    taken = []
    while claim := checks.claim_next(member, assignment):
        checks.check_submission(member, claim.submission, 3 + len(taken) % 5)
        taken.append(claim.submission)
    return taken


def test_divide_and_conquer_is_carried_out_from_allocation_to_realised_error(instructor, ta, handed_in):
    applied = divide(instructor, handed_in)
    assert (applied["name"], applied["staff_only"], applied["regraded"]) == ("Divide and conquer", 5, 5)
    end_phase(instructor, handed_in)
    alone = set(handed_in.submissions.filter(staff_only=True).values_list("pk", flat=True))
    pairs = list(Review.objects.values_list("reviewer", "submission"))
    received = Counter(work for _, work in pairs)
    assert len(alone) == 5 and not alone & received.keys() and set(received.values()) == {4, 5}
    assert list(Counter(who for who, _ in pairs).values()) == [3] * 16

    review_everything(handed_in)
    end_phase(instructor, handed_in)
    assert [work.staff_only for work in work_the_queue(ta, handed_in)] == [True] * 5 + [False] * 5
    assert (
        "5 of 5 checks done, and 5 of the 5" in browser_of(ta).get(f"/assignments/{handed_in.pk}/live").text
    )

    run_jobs()
    release.release(instructor, handed_in, knowingly=True)
    run_jobs()
    state = api_of(ta).get(f"/api/assignments/{handed_in.pk}/plan").json()
    assert state["outcome"]["result"]["checks"] == 5 and state["outcome"]["result"]["gap"] > 0
    assert state["hours_spent"] == pytest.approx(10 / 6)
    assert "Gap from staff, realised" in browser_of(ta).get(f"/assignments/{handed_in.pk}/plan").text
    with pytest.raises(InputError, match="released"):
        plans.withdraw(instructor, handed_in)


def test_a_smaller_class_than_planned_keeps_the_share_and_the_budget(instructor, handed_in):
    answer = answered(instructor, handed_in, students=32, hours=3.5, minutes=10)
    applied = plans.apply_plan(instructor, handed_in, len(answer["plans"]) - 1).applied
    end_phase(instructor, handed_in)
    standing = api_of(instructor).get(f"/api/assignments/{handed_in.pk}/plan").json()["standing"]
    assert standing["staff_only"] == round(applied["staff_only"] / 2)
    assert standing["staff_only"] + standing["checks"] == applied["staff_grades"]


def test_the_layout_can_change_until_the_first_review_begins(instructor, handed_in):
    end_phase(instructor, handed_in)
    divide(instructor, handed_in)
    run_jobs()
    assert Review.objects.values("submission").distinct().count() == 11
    plans.withdraw(instructor, handed_in)
    run_jobs()
    assert Review.objects.values("submission").distinct().count() == 16

    review = Review.objects.first()
    reviews.submit_review(review.reviewer, review, answers())
    with pytest.raises(InputError, match="Reviewing has begun"):
        plans.apply_plan(instructor, handed_in, 1)
    assert [plan["staff_only"] for plan in answered(instructor, handed_in, **BUDGET)["plans"]] == [0]


def test_the_queue_stops_at_the_planned_checks_counting_those_under_way(instructor, ta, fitted):
    answer = answered(instructor, fitted, hours=1, minutes=10)
    assert answer["parameters"] == "course" and answer["plans"][0]["regraded"] == 3
    plans.apply_plan(instructor, fitted)
    assert checks.claim_next(instructor, fitted)
    assert len(work_the_queue(ta, fitted)) == 2
    plans.withdraw(instructor, fitted)
    assert checks.claim_next(ta, fitted)


def test_measured_grading_times_are_used_and_named(instructor, fitted):
    for minutes in (4, 6, 90):
        claim = checks.claim_next(instructor, fitted)
        Claim.objects.update(claimed_at=timezone.now() - timedelta(minutes=minutes))
        checks.check_submission(instructor, claim.submission, 5)
    answer = answered(instructor, fitted, hours=1)
    assert (
        answer["minutes"] == pytest.approx(6, abs=0.2)
        and "the median of the 3 that were timed" in answer["notes"][-1]
    )


def test_a_cancelled_plan_keeps_its_rough_answer(instructor, handed_in, monkeypatch):
    store = planning.store_answer

    def store_then_cancel(*arguments):
        store(*arguments)
        api_of(instructor).post(f"/api/assignments/{handed_in.pk}/plan/cancel")

    monkeypatch.setattr(planning, "store_answer", store_then_cancel)
    answer = answered(instructor, handed_in, **BUDGET)
    assert (answer["is_final"], answer["simulations"]) == (False, 20)
    assert runner.find("plan", handed_in.pk).state == "cancelled"


def test_a_plan_from_an_older_question_is_not_applied(instructor, handed_in):
    answered(instructor, handed_in, **BUDGET)
    answered(instructor, handed_in, hours=3)
    reply = api_of(instructor).put(
        f"/api/assignments/{handed_in.pk}/plan/applied", {"asked": 1}, "application/json"
    )
    assert reply.status_code == 400 and Plan.objects.get().applied is None


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"hours": 0.1}, "It takes at least"),
        ({"hours": "nan"}, "number"),
        ({"hours": 1, "students": 10**6}, "100000"),
    ],
)
def test_an_impossible_budget_is_explained_on_the_page_and_in_the_api(
    instructor, students, submitting, entries, message
):
    entries = entries | {"goal": "worst"}
    assert message in browser_of(instructor).post(f"/assignments/{submitting.pk}/plan", entries).text
    reply = api_of(instructor).post(f"/api/assignments/{submitting.pk}/plan", entries, "application/json")
    assert reply.status_code == 400 and message in reply.text and not Plan.objects.exists()
