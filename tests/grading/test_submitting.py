from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from grading.actions import assignments, phases, roster
from grading.actions.submissions import submit
from grading.models import Assignment, Attachment, Phase
from mechanisms.errors import InputError
from tests.fixtures import browser_of, days, new_member, open_assignment, run_jobs


def text_file(name="essay.txt", text="Words."):
    return ContentFile(text.encode(), name)


def move(assignment, **dates):
    Assignment.objects.filter(pk=assignment.pk).update(**dates)
    phases.advance_all()
    run_jobs()
    assignment.refresh_from_db()


def test_phases_follow_the_clock_with_grace(instructor):
    assignment = open_assignment(instructor, opens_at=days(0.5))
    seen = [assignment.phase]
    minutes_ago = lambda minutes: timezone.now() - timedelta(minutes=minutes)  # noqa: E731
    for dates in [
        {"opens_at": days(-9)},
        {"submission_deadline": minutes_ago(10)},
        {"submission_deadline": minutes_ago(60)},
        {"review_deadline": minutes_ago(20)},
    ]:
        move(assignment, **dates)
        seen.append(assignment.phase)
    assert seen == ["draft", "submitting", "submitting", "reviewing", "checking"]
    assert assignments.update_assignment(instructor, assignment, review_deadline=days(1)).phase == "reviewing"


def test_ending_a_phase_twice_ends_only_one(instructor, submitting):
    phases.advance_now(instructor, submitting, Phase.SUBMITTING)
    with pytest.raises(InputError, match="nothing was changed"):
        phases.advance_now(instructor, submitting, Phase.SUBMITTING)


def test_replacing_keeps_the_chosen_files_and_gives_a_new_receipt(
    student, submitting, django_capture_on_commit_callbacks
):
    first = submit(student, submitting, "One", [text_file("a.txt"), text_file("b.txt")])
    kept, dropped = first.attachments.all()
    with django_capture_on_commit_callbacks(execute=True):
        second = submit(student, submitting, "Two", [text_file("c.txt")], keep=[kept.pk])
    assert second.pk == first.pk
    assert second.receipt != first.receipt
    assert [file.name for file in second.attachments.all()] == ["a.txt", "c.txt"]
    assert not default_storage.exists(dropped.original.name)


def test_a_refused_replacement_loses_nothing(student, submitting):
    submit(student, submitting, "Good", [text_file()])
    form = {"text": "My new text", "files": [SimpleUploadedFile("scan.pdf", b"%PDF-1.4 broken")]}
    page = browser_of(student).post(submitting.get_absolute_url(), form)
    assert "scan.pdf" in page.text
    assert "My new text" in page.text
    with pytest.raises(InputError, match="nothing to hand in"):
        submit(student, submitting, " ")
    assert student.submissions.get().text == "Good"
    assert Attachment.objects.get().original.read() == b"Words."


def test_a_group_shares_one_submission_and_never_overwrites_unseen_work(instructor, course):
    assignment = open_assignment(instructor, is_group_work=True)
    one, two, late = (new_member(course) for _ in range(3))
    for member in (one, two):
        roster.update_member(instructor, member, group="Red")
    work = submit(one, assignment, "First", replaces="")
    with pytest.raises(InputError, match="teammate"):
        submit(two, assignment, "Second", replaces="")
    assert submit(two, assignment, "Second", replaces=work.receipt) == work
    roster.update_member(instructor, late, group="Red")
    assert set(work.authors.all()) == {one, two, late}


def test_after_the_deadline_only_late_first_work_and_extensions_get_in(
    instructor, reviewing, students, course
):
    with pytest.raises(InputError, match="not taking work"):
        submit(students[0], reviewing, "A replacement")
    assert submit(new_member(course), reviewing, "Late")
    assignments.update_assignment(instructor, reviewing, accepts_late=False)
    extended = new_member(course)
    with pytest.raises(InputError, match="not taking work"):
        submit(extended, reviewing, "Too late")
    phases.extend(instructor, reviewing, extended, submission_deadline=days(1))
    submit(extended, reviewing, "Draft")
    run_jobs()
    assert not submit(extended, reviewing, "Final").reviews.exists()


def test_deadlines_show_in_the_viewers_time_zone(instructor, student):
    noon = days(3).replace(hour=12, minute=0)
    assignment = open_assignment(instructor, submission_deadline=noon)
    browser = browser_of(student)
    browser.cookies["time_zone"] = "Asia%2FTokyo"
    assert "21:00 JST" in browser.get(assignment.get_absolute_url()).text
    browser.post("/account", {"name": "A student", "time_zone": "Asia/Kolkata"})
    assert "17:30 IST" in browser.get(assignment.get_absolute_url()).text


def test_a_students_markdown_cannot_run_or_load_anything(student, submitting):
    submit(
        student,
        submitting,
        "<script>x</script> ![a](https://example.org/seen.png) [b](javascript:x) **bold**",
    )
    page = browser_of(student).get(f"/assignments/{submitting.pk}/own-work").text.partition("<main")[2]
    assert "<strong>bold</strong>" in page
    assert not any(live in page for live in ("<script", "<img", 'href="javascript'))


@pytest.mark.parametrize("name", ["page.html", "picture.svg"])
def test_an_uploaded_page_never_runs_as_ours(student, submitting, name):
    work = submit(student, submitting, files=[text_file(name, "<svg><script>alert(1)</script></svg>")])
    for address in (
        f"/attachments/{work.attachments.get().pk}",
        f"/assignments/{submitting.pk}/own-work/files/1",
    ):
        headers = browser_of(student).get(address).headers
        assert headers["Content-Type"].startswith(("text/plain", "application/octet-stream"))
        assert headers["Content-Disposition"].startswith("attachment")
        assert "sandbox" in headers["Content-Security-Policy"]


def test_a_student_who_changes_group_never_costs_anyone_their_work(instructor, course):
    assignment = open_assignment(instructor, is_group_work=True)
    stays, moves, waits = (new_member(course) for _ in range(3))
    for member, group in ((stays, "Red"), (moves, "Red"), (waits, "Blue")):
        roster.update_member(instructor, member, group=group)
    red = submit(stays, assignment, "Red's")
    roster.update_member(instructor, moves, group="Blue")
    assert set(red.authors.all()) == {stays, moves}
    blue = submit(moves, assignment, "Blue's")
    assert submit(waits, assignment, "Blue's, again") == blue != red
    red.refresh_from_db()
    assert (red.text, set(red.authors.all()), set(blue.authors.all())) == ("Red's", {stays}, {moves, waits})


def test_renaming_or_merging_groups_keeps_their_work(instructor, course):
    assignment = open_assignment(instructor, is_group_work=True)
    one, two, alone = (new_member(course) for _ in range(3))
    for member in (one, two):
        roster.update_member(instructor, member, group="Red")
    work, solo = submit(one, assignment, "Ours"), submit(alone, assignment, "Mine")
    for member in (one, two):
        roster.update_member(instructor, member, group="Crimson")
    assert submit(two, assignment, "Ours, again") == work
    roster.update_member(instructor, alone, group="Crimson")
    browser, sent = browser_of(alone), {"text": "All three", "replaces": solo.receipt}
    warned = browser.post(assignment.get_absolute_url(), sent)
    assert "teammate" in warned.text and assignment.submissions.count() == 2
    browser.post(assignment.get_absolute_url(), warned.context["form"].data.dict())
    assert (assignment.submissions.get().text, solo.authors.count()) == ("All three", 3)


def test_a_later_deadline_reopens_the_work_that_nobody_has_begun_to_review(instructor, reviewing, students):
    students[0].submissions.get().reviews.update(state="started")
    assignments.update_assignment(instructor, reviewing, submission_deadline=days(1))
    assert submit(students[1], reviewing, "Improved").text == "Improved"
    with pytest.raises(InputError, match="not taking work"):
        submit(students[0], reviewing, "Too late")


def test_work_follows_its_authors_when_groups_are_renumbered(instructor, students):
    assignment, (a, b, c, d, newcomer) = open_assignment(instructor, is_group_work=True), students[:5]

    def move(group, *members):
        for member in members:
            roster.update_member(instructor, member, group=group)

    move("1", a, b)
    move("2", c, d)
    theirs = submit(c, assignment, "Theirs")
    move("9", c, d, newcomer)
    move("2", a, b)
    assert submit(a, assignment, "Ours") != theirs
    assert set(theirs.authors.all()) == {c, d, newcomer}
