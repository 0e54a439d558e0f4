"""Deep linking, and activities through copies and resets."""

from grading.actions import submissions
from grading.actions.rubrics import save_rubric
from grading.models import Assignment, Course, Phase
from lti.models import Column
from tests.fixtures import RUBRIC, run_jobs
from tests.lms_browsing import Tab, on, publish
from tests.lms_platform import DL, Activity, form_in


def test_deep_linking_makes_a_draft_and_an_item_that_suits_the_platform(lms, taught):
    (item,) = lms.linked
    assert taught.assignment.phase == Phase.DRAFT and taught.tab.path.endswith("/progress")
    assert item["lineItem"]["scoreMaximum"] == 10 and "text" not in item and ("url" in item) == lms.is_canvas
    assert all(text == text.lower() for pair in item["custom"].items() for text in pair)
    assert f"{DL}data" not in lms.last_answer
    assert Column.objects.get().url == taught.course.items[taught.activity.item]["id"]


@on("canvas")
def test_data_is_echoed_a_teacher_may_cancel_and_the_page_works_once(lms, taught):
    settings = {"deep_link_return_url": f"{lms.url}/linked?state=a%20b", "data": {"step": 2}}
    tab = lms.launch(
        taught.course, taught.teacher, deep_link=True, **{f"{DL}deep_linking_settings": settings}
    )
    assert "Give the new assignment a title" in tab.submit().text
    page = tab.submit(cancel="")
    assert f"form-action 'self' {lms.url};" in page["Content-Security-Policy"]
    lms.hand_over(page)
    assert (lms.last_answer[f"{DL}data"], lms.last_answer[f"{DL}content_items"]) == ({"step": 2}, [])
    assert tab.submit(title="Again").status_code == 400 and Assignment.objects.count() == 1


@on("canvas")
def test_assistants_choose_instructors_create_and_students_do_neither(lms, taught, assignment):
    assert lms.launch(taught.course, taught.course.enrol("student"), deep_link=True).status == 403
    tab = lms.launch(taught.course, taught.course.enrol("ta"), deep_link=True)
    assert "JWT" not in form_in(tab.submit(title="Mine"))[1]
    assert "JWT" not in form_in(tab.submit(assignment=assignment.pk))[1]
    assert tab.submit(assignment=taught.assignment.pk, ticket="a guess").status_code == 400
    assert "JWT" in form_in(tab.submit(assignment=taught.assignment.pk))[1]


@on("moodle")
def test_the_column_is_kept_when_a_launch_lacks_it_and_follows_a_replaced_activity(lms, taught):
    lms.launch(taught.course, taught.teacher, Activity(taught.activity.id, taught.activity.custom, None))
    assert Column.objects.get().url == taught.course.items[taught.activity.item]["id"]
    again = lms.deep_link(taught.course, taught.teacher, assignment=taught.assignment.pk)
    lms.launch(taught.course, taught.teacher, again)
    lms.launch(taught.course, taught.teacher, taught.activity)
    assert (
        Assignment.objects.count() == 1 and Column.objects.get().url == taught.course.items[again.item]["id"]
    )


@on("canvas")
def test_an_activity_that_is_pointed_at_another_assignment_takes_its_column_along(lms, taught):
    lms.hand_over(lms.launch(taught.course, taught.teacher, deep_link=True).submit(title="Report"))
    taught.activity.custom = lms.linked[-1]["custom"]
    assert "Report" in lms.launch(taught.course, taught.teacher, taught.activity).text
    assert Column.objects.get().assignment.title == "Report"


def test_a_copied_course_gets_the_settings_and_rubric_and_no_student_data(lms, taught):
    publish(taught)
    save_rubric(taught.instructor, taught.assignment, RUBRIC)
    Course.objects.update(mechanism="mse")
    student = taught.course.enrol("student")
    run_jobs()
    submissions.submit(lms.member(taught.course, student), taught.assignment, text="Last year's essay.")
    copy = lms.new_course("Writing, next year")
    copy.history = f"{taught.course.id},truncated"
    early, _, successor = copy.enrol("student"), copy.enrol("student"), copy.enrol("teacher")
    activity = lms.copy_activity(taught.course, taught.activity, copy)
    lms.launch(copy, successor)
    assert "come back later" in lms.launch(copy, early, activity).text
    for _ in range(2):
        lms.launch(copy, successor, activity)
    clone = lms.assignment(activity)
    assert Assignment.objects.count() == 2 and (clone.course.title, clone.course.mechanism) == (
        copy.title,
        "mse",
    )
    assert clone.rubric.criteria == Assignment.objects.get(pk=taught.assignment.pk).rubric.criteria
    assert (clone.phase, clone.submission_deadline, clone.submissions.count()) == (Phase.DRAFT, None, 0)
    assert clone.lms_columns.get().url == copy.items[activity.item]["id"]


@on("moodle")
def test_a_duplicate_in_one_course_or_an_import_by_its_teacher_is_cloned(lms, taught):
    other = lms.new_course()
    other.enrol("teacher")
    duplicate = lms.copy_activity(taught.course, taught.activity, taught.course)
    duplicate.title = "Second essay"
    lms.launch(taught.course, taught.teacher, duplicate)
    assert lms.assignment(duplicate) != taught.assignment
    for source in (duplicate, taught.activity):
        activity = lms.copy_activity(taught.course, source, other)
        activity.title = source.title
        lms.launch(other, taught.teacher, activity)
        assert lms.assignment(activity).title == lms.assignment(source).title
    assert Assignment.objects.count() == 4


@on("moodle")
def test_a_token_from_someone_elses_course_opens_nothing_and_the_teacher_can_choose_instead(
    lms, new_lms, taught
):
    for platform in (lms, new_lms("moodle").register()):
        course = platform.new_course()
        course.history = "" if platform is lms else taught.course.id
        student, stranger = course.enrol("student"), course.enrol("teacher")
        activity = platform.add_activity(course, lms.linked[0])
        tab = platform.launch(course, stranger, activity)
        assert (
            "does not open an assignment yet" in tab.text
            and Assignment.objects.filter(title="Essay").count() == 1
        )
        assert "come back later" in platform.launch(course, student, activity).text
        assert Tab(tab.browser, tab.submit(title="My own")).path.endswith("/progress")
        assert platform.assignment(activity).lms_columns.get().url == course.items[activity.item]["id"]


@on("moodle")
def test_after_a_reset_a_new_term_opens_fresh_copies_and_staff_keep_the_old(lms, taught):
    publish(taught)
    student = taught.course.enrol("student")
    run_jobs()
    submissions.submit(lms.member(taught.course, student), taught.assignment, text="Last year's essay.")
    old = taught.instructor.course
    fresh = taught.tab.browser.get(taught.tab.post(f"/lti/courses/{old.pk}/new-term").url)
    assert (
        fresh.status_code == 200
        and "come back later" in lms.launch(taught.course, student, taught.activity).text
    )
    tab = lms.launch(taught.course, taught.teacher, taught.activity)
    clone = lms.assignment(taught.activity)
    assert clone.course != old and not clone.submissions.exists() and Column.objects.get().assignment == clone
    assert tab.get(f"/assignments/{taught.assignment.pk}/progress").status_code == 200
    assert old.members.count() == 2 and taught.assignment.submissions.count() == 1
