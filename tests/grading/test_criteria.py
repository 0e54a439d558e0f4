import pandas as pd
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from grading import rubrics
from grading.actions import assignments, checks, erasure
from grading.actions.rubrics import save_rubric
from grading.criteria import Verdicts
from grading.jobs import runner
from grading.models import Review, ReviewState, Submission
from tests.crowds import crowd
from tests.fixtures import api_of, browser_of, import_table, new_member


def two_levels(key, low, high):
    return {
        "key": key,
        "title": key.title(),
        "levels": [{"points": low, "label": "No"}, {"points": high, "label": "Yes"}],
    }


def upload(instructor, assignment, labels, criteria=("Cites <b>sources</b>", "Runs")):
    """Each run of tasks in a crowd becomes one submission, which all its workers review."""
    number = labels["task"].str[1:].astype(int)
    rows = labels.assign(
        author=(number // len(criteria)).map("a{:03}".format),
        criterion=[criteria[n % len(criteria)] for n in number],
    )
    points = {"no": 0, "yes": 1}
    reviews = rows.assign(grader=rows["worker"], score=rows["label"].map(points))
    staff = rows.assign(score=rows["truth"].map(points))[["author", "criterion", "score"]].drop_duplicates()
    import_table(instructor, assignment, reviews[["grader", "author", "criterion", "score"]])
    import_table(instructor, assignment, staff, "staff")


def examine(member):
    """Only this job is run, as the fits that the uploads asked for play no part."""
    address = f"/api/courses/{member.course_id}/criteria"
    asked = api_of(member).post(address)
    assert (asked.status_code, asked.json()["state"]) == (202, "queued")
    runner.run(runner.find("criteria", member.course_id).pk)
    return api_of(member).get(address).json()["result"]


def page_of(member):
    return browser_of(member).get(f"/courses/{member.course_id}/criteria")


def test_staff_see_the_errors_the_experts_and_when_it_is_out_of_date(instructor, ta, assignment):
    labels = crowd(workers=30, tasks=90, each=30, ability=0.15, lean=1.0, experts=0.35)
    upload(instructor, assignment, labels, ("Cites <b>sources</b>", "Runs", "Tested"))
    result = examine(ta)
    failing = labels[labels["truth"] == "no"]
    assert sum(row["wrongly_passed"] for row in result["criteria"]) == (failing["label"] == "yes").sum()
    assert result["report"]["evidence"]["category_dependence"] == "Very Strong"
    experts = ta.course.members.filter(pk__in=result["experts"])
    assert sorted(expert.identifier for expert in experts) == [f"w{number:03}" for number in range(11)]

    browser = browser_of(ta)
    with CaptureQueriesContext(connection) as queries:
        page = browser.get(f"/courses/{ta.course_id}/criteria")
    assert len(queries) < 15 < len(page.context["experts"]) + len(page.context["misjudged"])
    assert "Cites &lt;b&gt;sources" in page.text
    assert page.context["overall"]["leniency"] == pytest.approx((failing["label"] == "yes").mean())
    assert "w000" in page.text
    assert "have changed since" not in page.text

    erasure.erase_student(experts.get(identifier="w000"))
    assert "w000" not in page_of(ta).text + str(runner.find("criteria", ta.course_id).result)
    assert "have changed since" in page_of(ta).text


def test_each_score_is_judged_by_its_own_rubric_and_staff_by_their_majority(instructor, ta, student, course):
    essay = assignments.create_assignment(instructor, course, title="Essay", collects_work=True)
    save_rubric(
        instructor,
        essay,
        [
            two_levels("cites", 1, 2),
            two_levels("runs", 0, 1),
            {"key": "style", "title": "Style", "points": 1},
        ],
    )
    work, unchecked = (Submission.objects.create(assignment=essay) for _ in range(2))

    def review(submission, reviewer, is_excluded=False, **scores):
        fields = rubrics.scored(essay.rubrics.latest("version"), rubrics.Answers(scores))
        Review.objects.create(
            submission=submission,
            reviewer=reviewer,
            state=ReviewState.SUBMITTED,
            is_excluded=is_excluded,
            **fields,
        )

    review(work, student, cites=2, runs=1, style=0)
    review(work, new_member(course), is_excluded=True, cites=1, runs=1, style=1)
    review(unchecked, student, cites=1, runs=0, style=1)
    renamed = two_levels("cites", 2, 4) | {"title": "Sources"}
    save_rubric(
        instructor, essay, [renamed, *essay.rubrics.latest("version").criteria[1:]], accept_effect=True
    )
    for marker, runs in ((instructor, 0), (ta, 1)):
        answers = rubrics.Answers({"cites": 2, "runs": runs, "style": runs})
        checks.check_submission(marker, Submission.objects.get(pk=work.pk), answers=answers)

    verdicts = Verdicts.of(course)
    assert verdicts.labels().to_numpy().tolist() == [[student.pk, f"{work.pk}:cites", "pass", "fail"]]
    assert (verdicts.undecided, verdicts.by_criterion()[0]["title"]) == (1, "Sources")


def test_an_uploaded_criterion_counts_only_with_zero_and_one_other_score(instructor, assignment):
    scores = {"binary": [0, 2, 2], "high": [3, 4, 4], "three": [0, 1, 2]}
    rows = pd.DataFrame(scores, index=["g1", "g2", "staff"]).rename_axis("grader").reset_index()
    rows = rows.melt("grader", var_name="criterion", value_name="score").assign(author="a")
    import_table(instructor, assignment, rows[rows["grader"] != "staff"])
    import_table(instructor, assignment, rows[rows["grader"] == "staff"].drop(columns="grader"), "staff")
    (row,) = examine(instructor)["criteria"]
    assert (row["title"], row["on_passing"], row["wrongly_failed"]) == ("binary", 2, 1)
    assert "No pattern could be tested. The tests need 5 tasks" in page_of(instructor).text


def test_a_course_without_such_criteria_is_told_what_they_are(instructor):
    browser, address = browser_of(instructor), f"/courses/{instructor.course_id}/criteria"
    assert api_of(instructor).get(f"/api{address}").status_code == 204
    assert f'href="{address}"' in browser.get(instructor.course.get_absolute_url()).text
    assert "Examining the criteria" in browser.post(f"{address}/run", follow=True).text
    runner.run_queued()
    assert "Nothing to examine yet" in browser.get(address).text
