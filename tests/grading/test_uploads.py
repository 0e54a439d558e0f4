import io

import pandas as pd
import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile

from grading.actions import assignments, checks, uploads
from grading.models import Check, Review, Submission
from grading.supervision import Supervision
from tests.fixtures import browser_of, import_table, run_jobs, simulated_reviews

HEADER = "grader,author,score\n"
TERM = "assignment,grader,author,score\nhw1,a,b,5\nhw2,a,b,6\nhw10,a,b,7\n"


def preview(instructor, assignment, content, name="reviews.csv"):
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    return browser_of(instructor).post(
        f"/assignments/{assignment.pk}/upload", {"file": file, "kind": "reviews"}, follow=True
    )


def confirm(instructor, page):
    return browser_of(instructor).post(f"/uploads/{page.context['upload'].pk}/confirm")


def scores(assignment):
    return sorted(
        Review.objects.counted().filter(submission__assignment=assignment).values_list("score", flat=True)
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (HEADER + "a,b,5\nb,a,11\n", ["line 3", "11"]),
        (HEADER + "a,b,5\nb,a,good\n", ["line 3", "good"]),
        (HEADER + "a,b,5\na,b,6\n", ["line 3", "two different scores"]),
        ("grader,author\na,b\n", ["score", "missing"]),
    ],
)
def test_a_faulty_file_names_its_fault_and_imports_nothing(instructor, assignment, content, words):
    page = preview(instructor, assignment, content)
    assert all(word in str(page.context["error"]) for word in words)
    confirm(instructor, page)
    assert not Submission.objects.exists()


def test_blanks_and_self_reviews_are_counted_and_set_aside(instructor, assignment):
    page = preview(instructor, assignment, HEADER + "a,b,5\nb,b,10\nb,a,\n")
    assert "1 blank" in page.text
    assert "1 self-review" in page.text
    confirm(instructor, page)
    assert scores(assignment) == [5]
    assert assignment.submissions.count() == 2


def test_unknown_headers_can_be_mapped(instructor, assignment):
    page = preview(instructor, assignment, "Von,An,Punkte\na,b,5\n")
    mapping = {"grader": "Von", "author": "An", "score": "Punkte", "assignment": "", "criterion": ""}
    browser_of(instructor).post(f"/uploads/{page.context['upload'].pk}/columns", mapping)
    confirm(instructor, page)
    assert Review.objects.values_list("reviewer__identifier", "submission__label").get() == ("a", "b")


def test_a_workbook_gives_the_same_as_a_csv(instructor, assignment):
    reviews, workbook = simulated_reviews()[0], io.BytesIO()
    reviews.to_excel(workbook, index=False)
    confirm(instructor, preview(instructor, assignment, workbook.getvalue(), "reviews.xlsx"))
    assert scores(assignment) == sorted(reviews["score"])


def test_a_second_file_adds_and_replaces_but_never_removes(instructor, assignment):
    import_table(instructor, assignment, HEADER + "a,b,1\nb,c,2\nc,a,3\nd,a,9\n")
    page = preview(instructor, assignment, HEADER + "a,b,1\nb,c,4\nc,a,\nd,b,5\n")
    (part,) = page.context["parts"]
    assert (part.new, part.changed, part.unchanged) == (1, 1, 1)
    confirm(instructor, page)
    assert scores(assignment) == [1, 3, 4, 5, 9]


def test_a_term_fills_several_assignments_and_staff_grades_find_them(instructor, assignment, course):
    import_table(instructor, assignment, TERM)
    assert [(str(each), scores(each)) for each in course.assignments.all()] == [
        ("Essay", [5]),
        ("hw2", [6]),
        ("hw10", [7]),
    ]
    import_table(instructor, assignment, "assignment,author,score\nHW2,b,3\n", "staff")
    assert Check.objects.get().submission.assignment.title == "hw2"


def test_a_reused_name_does_not_overwrite_an_earlier_assignment(instructor, assignment, course):
    import_table(instructor, assignment, "assignment,grader,author,score\na1,a,b,5\n")
    report = assignments.create_assignment(instructor, course, title="Report", scale_high=100)
    import_table(instructor, report, "assignment,grader,author,score\na1,a,b,80\n")
    assert (scores(assignment), scores(report)) == ([5], [80])


def test_criteria_are_kept_and_a_total_from_staff_sits_beside_them(instructor, assignment):
    halves = simulated_reviews()[0].eval("score = score / 2")
    import_table(
        instructor, assignment, pd.concat([halves.assign(criterion="x"), halves.assign(criterion="y")])
    )
    import_table(instructor, assignment, "author,score\ns001,3\n", "staff")
    run_jobs()
    assert set(Review.objects.first().criterion_scores) == {"x", "y"}
    assert Supervision(assignment).table["grade"].notna().all()


def test_the_columns_can_be_chosen_again_after_any_fault(instructor, assignment):
    file = ContentFile(b"Blatt,grader,author,score\n1,a,b,3\n2,a,b,4\n", "reviews.csv")
    upload = uploads.receive(instructor, assignment, "reviews", file)
    page = browser_of(instructor).get(upload.get_absolute_url())
    assert "two different scores" in page.text
    assert page.context["form"]["score"].value() == "score"


def test_a_staff_file_says_when_it_will_be_averaged_with_a_check(instructor, fitted):
    checks.check_submission(instructor, fitted.submissions.get(label="s003"), 4)
    upload = uploads.receive(instructor, fitted, "staff", ContentFile(b"author,score\ns003,8\n", "staff.csv"))
    assert "will get the average" in browser_of(instructor).get(upload.get_absolute_url()).text
