"""Plants classmates' names and ids wherever they could leak, then searches all that one student can fetch."""

from django.core.files.base import ContentFile

from grading.actions import checks, release, reviews, roster, submissions
from grading.actions.messages import remind
from grading.models import Attachment, Review, Submission
from tests.fixtures import answers, api_of, browser_of, end_phase, new_member, run_jobs
from tests.planted_files import everything_in, planted_files
from tests.routes import all_routes, filled

SURNAME = "Quillfeather"


def everything_fetched(student, assignment):
    """The text of every reply, for every route with every id in the course."""
    ids = {
        "courses": [assignment.course_id],
        "assignments": [assignment.pk],
        "reviews": Review.objects.values_list("pk", flat=True),
        "submissions": Submission.objects.values_list("pk", flat=True),
        "attachments": Attachment.objects.values_list("pk", flat=True)[::4],
        "people": assignment.course.members.values_list("pk", flat=True),
        "members": assignment.course.members.values_list("pk", flat=True),
    }
    browser, api = browser_of(student), api_of(student)
    for route, methods in all_routes():
        noun = route.removeprefix("api/").partition("/")[0]
        if (
            "get" not in methods
            or (noun not in ids and "<" in route)
            or route.startswith(("lti/", "api/schema"))
        ):
            continue
        for pk in ids.get(noun, [0]):
            for number in range(1, 11) if route.endswith("<number>") else [1]:
                reply = (api if route.startswith("api/") else browser).get(
                    filled(route, {noun: pk}, number=number, student=student.pk)
                )
                yield route, reply.status_code, f"{reply.headers} {everything_in(reply.getvalue())}"
                if reply.status_code != 200:
                    break


def test_no_classmates_name_or_id_reaches_a_student(instructor, course, submitting, settings, mailoutbox):
    settings.SENDS_MAIL = True
    student, secrets = new_member(course), [SURNAME]
    submissions.submit(student, submitting, "My own work.")
    planted = list(planted_files(f"Planted {SURNAME}").items())
    assert all(SURNAME in everything_in(data) for _, data in planted)
    for number in range(3):
        classmate = new_member(course, name=f"Planted {SURNAME}")
        classmate.identifier, classmate.lms_ids = f"ID-90817{number}", {"sis_id": f"5544332{number}"}
        classmate.save()
        roster.update_member(instructor, classmate, group=f"{SURNAME} team {number}")
        signed = f"By {classmate.name.upper()} ({classmate.identifier}, {classmate.email})"
        files = [ContentFile(data, f"{SURNAME}-{name}") for name, data in planted[number::3]]
        work = submissions.submit(
            classmate,
            submitting,
            f"An essay. {signed}",
            [*files, ContentFile(f"# {signed}".encode(), "code.py")],
        )
        secrets += [classmate.identifier, classmate.email, classmate.lms_ids["sis_id"], work.label]
    end_phase(instructor, submitting)
    remind(instructor, submitting)
    for review in Review.objects.all():
        reviews.submit_review(
            review.reviewer, review, answers(comment=f"Nicely done, says {review.reviewer.name}")
        )
    end_phase(instructor, submitting)
    checks.check_submission(instructor, student.submissions.get(), answers=answers())
    run_jobs()
    release.release(instructor, submitting, knowingly=True)
    run_jobs()

    fetched = list(everything_fetched(student, submitting))
    fetched += [
        ("mail", 200, mail.message().as_string()) for mail in mailoutbox if student.email in mail.recipients()
    ]
    assert not {
        (route, secret) for route, _, text in fetched for secret in secrets if secret.lower() in text.lower()
    }

    # The search did reach the work, the feedback and the mail.
    opened = [(route, text) for route, status, text in fetched if status == 200]
    assert sum(route == "reviews/<pk>/files/<number>" for route, _ in opened) == len(planted) + 3
    for words in ("An essay.", "Nicely done", "Your grades and feedback are ready"):
        assert any(words in text for _, text in opened)
