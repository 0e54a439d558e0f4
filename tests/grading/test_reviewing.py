import random
from collections import Counter

import pytest

from grading import visibility
from grading.actions import assignments, calibration, moderation, phases, reviews, roster
from grading.actions.allocation import allocate_reviews
from grading.actions.messages import remind
from grading.actions.submissions import submit
from grading.grades import REVIEWING, Proposal
from grading.models import Assignment, Review, ReviewerScore
from grading.progress import stuck_students
from grading.rubrics import Answers
from grading.supervision import Supervision
from mechanisms.errors import InputError
from tests.fixtures import answers, days, end_phase, new_member, open_assignment, review_everything, run_jobs


def pairs(assignment, **which):
    return set(
        Review.objects.filter(submission__assignment=assignment, **which).values_list(
            "reviewer", "submission__authors"
        )
    )


def test_loads_are_even_and_running_again_changes_nothing(reviewing):
    before = set(Review.objects.values_list("pk", "reviewer", "submission"))
    for side in zip(*pairs(reviewing), strict=True):
        assert set(Counter(side).values()) == {3}
    allocate_reviews(reviewing)
    assert set(Review.objects.values_list("pk", "reviewer", "submission")) == before


def test_teammates_conflicts_sections_and_earlier_pairs_are_respected(instructor, course):
    students = [new_member(course) for _ in range(32)]
    for place, student in enumerate(students):
        roster.update_member(instructor, student, group=f"g{place // 2}", section=f"s{place // 16}")
    roster.declare_conflict(instructor, students[0], students[5].email)
    weeks = []
    for _ in range(2):
        assignment = open_assignment(instructor, reviews_per_student=2, within_sections=True)
        for student in students:
            submit(student, assignment, "Work")
        end_phase(instructor, assignment)
        weeks.append(pairs(assignment))
    by_id = {student.pk: student for student in students}
    assert len(weeks[0] | weeks[1]) == 128
    for reviewer, author in weeks[0] | weeks[1]:
        assert by_id[reviewer].group != by_id[author].group
        assert by_id[reviewer].section == by_id[author].section
        assert {reviewer, author} != {students[0].pk, students[5].pk}


def test_the_snake_draft_says_when_it_has_no_quality_to_go_by(instructor, students):
    notices = []
    for _ in range(2):
        assignment = open_assignment(instructor, allocator="snake-draft", reviews_per_student=2)
        for student in students:
            submit(student, assignment, "Work")
        end_phase(instructor, assignment)
        notices.append(" ".join(assignment.allocation_notices))
        review_everything(assignment)
        run_jobs()
    assert ["quality" in notice for notice in notices] == [True, False]


def test_with_late_dropped_and_idle_students_all_work_is_graded_or_queued(instructor, course):
    students = [new_member(course) for _ in range(60)]
    random.Random(1).shuffle(students)
    late, dropped, idle, diligent = students[:6], students[6:9], students[9:18], students[18:]
    assignment = open_assignment(instructor, reviews_per_student=3)
    for student in students[6:]:
        submit(student, assignment, "On time")
    end_phase(instructor, assignment)
    for review in Review.objects.filter(reviewer__in=diligent[:20]):
        reviews.open_review(review.reviewer, review)
    started = set(Review.objects.filter(state="started").values_list("pk", "reviewer", "submission"))

    for student in late:
        submit(student, assignment, "Late")
    for student in dropped:
        roster.update_member(instructor, student, is_active=False)
    run_jobs()
    assert started <= set(Review.objects.values_list("pk", "reviewer", "submission"))
    assert not Review.objects.filter(reviewer__in=dropped).exists()
    assert all(
        student.reviews.count() == 3 and student.submissions.get().reviews.count() >= 2 for student in late
    )

    review_everything(assignment, diligent + late)
    Assignment.objects.update(opens_at=days(-20), submission_deadline=days(-19), allocated_at=days(-1))
    phases.advance_all()
    run_jobs()
    assert Review.objects.filter(is_extra=True).exists()
    review_everything(assignment, diligent + late)
    assignment.refresh_from_db()
    end_phase(instructor, assignment)
    table = Supervision(assignment).table
    assert len(table) == 57
    assert table["grade"].notna().all()
    assert table["reviews"].min() >= 2
    assert {Proposal(assignment).marks[student.pk, REVIEWING].points for student in idle} == {0}


def test_work_that_nobody_reviewed_waits_and_then_heads_the_queue(instructor, reviewing):
    assert Supervision(reviewing).suggestion(instructor) is None
    end_phase(instructor, reviewing)
    assert "No peer" in Supervision(reviewing).suggestion(instructor).reason


def test_a_stale_tab_cannot_overwrite_a_draft(reviewing, students):
    review = students[0].reviews.first()
    reviews.save_draft(students[0], review, Answers(comment="Newer"), version=0)
    for save in (reviews.save_draft, reviews.submit_review):
        with pytest.raises(reviews.StaleVersion):
            save(students[0], Review.objects.get(pk=review.pk), answers(comment="Older"), version=0)
    assert visibility.own_review(Review.objects.get(pk=review.pk))["answers"]["comment"] == "Newer"
    assert not Review.objects.counted().exists()


@pytest.mark.parametrize(
    ("given", "cause"),
    [(Answers({"idea": 3}), "Give a score"), (answers(idea=2.5), "levels"), (answers(style=7), "0 to 6")],
)
def test_a_review_needs_a_valid_score_for_every_criterion(reviewing, students, given, cause):
    with pytest.raises(InputError, match=cause):
        reviews.submit_review(students[0], students[0].reviews.first(), given)


@pytest.mark.parametrize("problem", ["broken", "conflict"])
def test_reporting_a_review_brings_another(reviewing, students, problem):
    reported = students[0].reviews.first()
    reviews.report(students[0], reported, problem)
    remaining = students[0].reviews.exclude(state=problem)
    assert remaining.count() == 3
    assert not remaining.filter(submission=reported.submission).exists()


def test_staff_exclude_restore_and_reopen(checking, ta):
    review = Review.objects.first()

    def counted():
        run_jobs()
        return Supervision(checking).table.loc[review.submission_id, "reviews"]

    with pytest.raises(InputError, match="closed"):
        reviews.submit_review(review.reviewer, review, answers())
    for step, expected in [("exclude", 2), ("restore", 3), ("exclude", 2), ("reopen", 2)]:
        moderation.moderate(ta, review, step)
        assert counted() == expected
    reviews.submit_review(review.reviewer, review, answers())
    assert counted() == 3


def test_practice_shows_the_answer_only_afterwards_and_teaches_the_model(instructor, submitting, students):
    calibration.add_sample(instructor, submitting, answers(2, 3, "The idea is thin."), text="A sample.")
    for student, style in zip(students, [6, 3, 3, 3], strict=False):
        review = calibration.practise(student, submitting, 1)
        assert not visibility.own_review(review)["staff_answers"]
        reviews.submit_review(student, review, answers(2, style))
    assert visibility.own_review(review)["staff_answers"][0]["comment"] == "The idea is thin."
    with pytest.raises(InputError, match="closed"):
        reviews.submit_review(student, review, answers(2, 3))
    run_jobs()
    assert ReviewerScore.objects.order_by("bias").last().member == students[0]
    assert Supervision(submitting).table.empty


def test_a_copy_has_the_rubric_and_samples_and_no_student_data(instructor, reviewing):
    calibration.add_sample(instructor, reviewing, answers(), text="A sample.")
    twin = assignments.copy_assignment(instructor, reviewing)
    assert (twin.phase, twin.submission_deadline, twin.rubric.criteria) == (
        "draft",
        None,
        reviewing.rubric.criteria,
    )
    assert twin.submissions.get().checks.get().rubric.assignment == twin


def test_reminders_go_to_those_who_are_behind_one_by_one(
    reviewing, students, ta, course, settings, mailoutbox
):
    settings.SENDS_MAIL = True
    absent = new_member(course)
    review_everything(reviewing, students[1:])
    assert {row.member_id: row.problem for row in stuck_students(reviewing)} == {
        students[0].pk: "Has not started reviewing",
        absent.pk: "Has not handed in",
    }
    assert remind(ta, reviewing) == 2
    run_jobs()
    assert sorted(mail.to for mail in mailoutbox) == sorted([[students[0].email], [absent.email]])
    assert "3 reviews left" in visibility.messages(students[0], reviewing)[0]["text"]
