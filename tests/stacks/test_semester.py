"""An instructor, a TA and a student go through an assignment. Axe checks each page on the way."""

from datetime import datetime, timedelta

from playwright.sync_api import expect

from tests.browsing import PASSWORD, assert_accessible, sign_up
from tests.planted_files import planted_files
from tests.stack import Stack

PHONE = {"viewport": {"width": 390, "height": 800}}
CLASSMATES_HAND_IN = """
from grading.actions.submissions import submit
for member in Member.objects.filter(user=None):
    submit(member, Assignment.objects.get(), "A classmate's essay.")
"""
CLASSMATES_REVIEW = """
from grading.actions.reviews import submit_review
from grading.rubrics import Answers
for review in Review.objects.filter(reviewer__user=None):
    keys = [criterion["key"] for criterion in review.submission.assignment.rubric.criteria]
    submit_review(review.reviewer, review, Answers(dict(zip(keys, (4, 3 + review.pk % 3))), {}, "Good structure."))
"""


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def visit(page, *links):
    for link in links:
        press(page, link, "link")
        page.wait_for_load_state()
        assert_accessible(page)


def set_up_course(instructor, ta, student, stack, tmp_path):
    sign_up(instructor, stack.first_account_link, "Test Instructor")
    visit(instructor, "New course")
    instructor.get_by_label("Title").fill("Rhetoric")
    press(instructor, "Create course")
    visit(instructor, "People", "Upload a roster")
    (tmp_path / "roster.csv").write_text(
        "student,name\n" + "".join(f"s{number},Pupil {number}\n" for number in range(5))
    )
    instructor.get_by_label("File", exact=True).set_input_files(tmp_path / "roster.csv")
    press(instructor, "Preview")
    press(instructor, "Import")
    instructor.get_by_label("Role").select_option("ta")
    press(instructor, "Create a link")
    sign_up(ta, instructor.get_by_label("Teaching assistant link").input_value(), "Test TA")
    visit(instructor, "Pupil 0")
    press(instructor, "Create their personal link")
    sign_up(student, instructor.get_by_label("Personal link").input_value(), "Test Student")

    visit(instructor, "Assignments", "New assignment")
    instructor.get_by_label("Title").fill("Essay")
    instructor.get_by_label("Reviews per student").fill("2")
    for label, days in (("Submission deadline", 2), ("Review deadline", 5)):
        instructor.get_by_label(label).fill(f"{datetime.now() + timedelta(days=days):%Y-%m-%dT%H:%M}")
    press(instructor, "Create assignment")
    instructor.get_by_label("Levels", exact=True).fill("4 Strong: convincing\n2 Fair\n0 Weak")
    press(instructor, "Add a criterion")
    added = instructor.locator("#criterion-2")
    added.get_by_label("Title").fill("Style")
    added.get_by_label("Points, if there are no levels").fill("6")
    press(instructor, "Save rubric")
    expect(instructor.get_by_text("The rubric is worth 10 points")).to_be_visible()
    assert_accessible(instructor)
    visit(instructor, "Calibration", "Student view", "Model", "Settings", "Progress")
    press(instructor, "Publish now")


def review_by_keyboard_through_a_lost_login_and_a_second_tab(student, stack):
    visit(student, "Review 1")
    student.get_by_label("Strong").focus()
    student.keyboard.press("ArrowDown")
    for text in ("Fair, I think.", "5"):
        student.keyboard.press("Tab")
        student.keyboard.type(text)
    expect(student.get_by_text("Draft saved")).to_be_visible()

    second_tab = student.context.new_page()
    second_tab.goto(student.url)
    expect(second_tab.get_by_label("Comment on Overall")).to_have_value("Fair, I think.")
    second_tab.get_by_label("Overall comment").fill("From the second tab.")
    expect(second_tab.get_by_text("Draft saved")).to_be_visible()
    student.get_by_label("Overall comment").fill("From the first tab.")
    press(student, "Load the other")
    expect(student.get_by_label("Overall comment")).to_have_value("From the second tab.")

    student.context.clear_cookies(name="sessionid")
    student.get_by_label("Overall comment").fill("Typed after the login expired.")
    visit(student, "sign in again")
    sign_in_again(student)
    expect(student.get_by_label("Overall comment")).to_have_value("Typed after the login expired.")
    student.get_by_label("Overall comment").focus()
    student.keyboard.press("Tab")
    student.keyboard.press("Enter")
    expect(student.get_by_text("Submitted: 7")).to_be_visible()


def sign_in_again(student):
    student.get_by_label("Email").fill("test.student@example.edu")
    student.get_by_label("Password").fill(PASSWORD)
    press(student, "Sign in")


def test_an_assignment_from_roster_to_appeal(new_page, tmp_path):
    with Stack() as stack:
        instructor, ta, student = new_page(), new_page(), new_page(**PHONE)
        instructor.on("dialog", lambda dialog: dialog.accept())
        set_up_course(instructor, ta, student, stack, tmp_path)

        student.reload()
        visit(student, "Essay")
        name, pdf = next(item for item in planted_files("Test Student").items() if item[0].endswith(".pdf"))
        student.get_by_label("Files").set_input_files(
            {"name": name, "mimeType": "application/pdf", "buffer": pdf}
        )
        press(student, "Hand in")
        expect(student.get_by_text("Receipt", exact=True)).to_be_visible()
        visit(student, "Preview as reviewers see it")
        assert (
            student.get_by_alt_text("Page 1").evaluate(
                "image => image.decode().then(() => image.naturalWidth)"
            )
            > 500
        )
        stack.python(CLASSMATES_HAND_IN)
        press(instructor, "Close submissions now")
        expect(instructor.get_by_text("of 10")).to_be_visible()

        visit(student, "Back to the assignment")
        review_by_keyboard_through_a_lost_login_and_a_second_tab(student, stack)
        stack.python(CLASSMATES_REVIEW)
        press(instructor, "Close reviewing now")
        expect(instructor.get_by_text("Up to date")).to_be_visible()
        assert_accessible(instructor)

        ta.goto(instructor.url)
        press(ta, "Start checking")
        expect(ta.get_by_text("hidden until you have graded it")).to_be_visible()
        expect(ta.get_by_text("Good structure.")).to_have_count(0)
        assert_accessible(ta)
        ta.get_by_label("Fair").check()
        ta.get_by_label("Points for Style").fill("4")
        press(ta, "Save and compare")
        expect(ta.get_by_text("Good structure.").first).to_be_visible()
        assert_accessible(ta)

        visit(instructor, "Release")
        instructor.get_by_label("I understand").check()
        press(instructor, "Release grades")
        expect(instructor.get_by_text("Released. Students can see")).to_be_visible()

        student.reload()
        expect(student.get_by_text("Your peers gave")).to_be_visible()
        expect(student.get_by_text("You completed 1 of 2 reviews")).to_be_visible()
        press(student, "Useful")
        expect(student.get_by_text("You found this useful")).to_be_visible()
        grade = student.locator("#submission-grade")
        grade.get_by_text("Appeal this grade").click()
        grade.get_by_label("Why should staff look again?").fill("Page two was overlooked.")
        assert_accessible(student)
        student.context.clear_cookies(name="sessionid")
        press(student, "Send the appeal")
        sign_in_again(student)
        expect(grade.get_by_label("Why should staff look again?")).to_have_value("Page two was overlooked.")
        press(student, "Send the appeal")
        expect(student.get_by_text("Your appeal is with the staff")).to_be_visible()

        ta.reload()
        visit(ta, "Appeals", "Pupil 0: submission grade")
        ta.get_by_label("New grade").fill("9.5")
        ta.get_by_label("Your answer").fill("So it was.")
        press(ta, "Send the decision")
        expect(ta.get_by_text("Now 9.5")).to_be_visible()
        student.reload()
        expect(grade.locator(".lead")).to_contain_text("9.5")
        visit(instructor, "Pupil 0", "Rhetoric", "Reviewers", "Change the mechanism", "Account")
