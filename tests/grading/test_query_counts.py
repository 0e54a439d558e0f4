from django.db import connection
from django.test.utils import CaptureQueriesContext

from grading.actions import appeals, phases, release
from grading.demo.semester import SimulatedClass
from tests.fixtures import api_of, browser_of, days, new_course, new_user
from tests.routes import all_routes, filled


def query_counts(size):
    instructor = new_course().members.get()
    simulated = SimulatedClass(instructor, size)
    student = simulated.students[0]
    student.user = new_user()
    student.save()
    counts = {}
    for days_ago in (10, 20):
        assignment = simulated.set_up("Essay", days_ago)
        simulated.hand_in(assignment, simulated.students[:-2])
        simulated.allocate(assignment)
        simulated.review(assignment, simulated.students[: 3 * size // 4])
        simulated.check(assignment, 2)
        ids = {
            "courses": instructor.course_id,
            "assignments": assignment.pk,
            "people": student.pk,
            "members": student.pk,
        }
        ids["reviews"] = student.reviews.filter(submission__assignment=assignment).first().pk
        ids["submissions"] = assignment.submissions.filter(checks=None).first().pk
        if days_ago == 20:
            simulated.release(assignment)
            for other in simulated.students[1 : size // 3]:
                appeals.appeal(other, assignment, "reviewing", "Please.")
                phases.extend(instructor, assignment, other, appeal_deadline=days(9))
                release.override(instructor, assignment, other, "reviewing", "excused")
        for member in (instructor, student):
            browser, api = browser_of(member), api_of(member)
            for route, methods in all_routes():
                if "get" in methods and route.removeprefix("api/").partition("/")[0] in ids:
                    with CaptureQueriesContext(connection) as queries:
                        (api if route.startswith("api/") else browser).get(
                            filled(route, ids, student=student.pk)
                        )
                    counts[days_ago, member.role, route] = len(queries)
    return counts


def test_no_pages_query_count_grows_with_the_class(db):
    small, large = query_counts(12), query_counts(45)
    assert len(small) > 200
    # A page may skip one look-up when it has nothing to look up.
    assert not {page: (small[page], count) for page, count in large.items() if count > small[page] + 1}
