"""From a platform's roles to ours."""

from collections.abc import Iterable

from grading.access import STAFF
from grading.models import Role

LIS = "http://purl.imsglobal.org/vocab/lis/v2/"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
ADMINISTRATORS = {f"{LIS}institution/person#Administrator", f"{LIS}system/person#Administrator"}
RANKS: list[str] = [Role.OBSERVER, Role.STUDENT, Role.TA, Role.INSTRUCTOR]


def role_of(roles: Iterable[str]) -> str | None:
    """Only roles in the course count: someone who teaches elsewhere carries an institution role everywhere."""
    given = set(roles)
    # Moodle's roster uses the bare names.
    held = {
        role.removeprefix(f"{LIS}membership").lstrip("#/")
        for role in given
        if role.startswith(f"{LIS}membership") or role.isalpha()
    }
    if TEST_USER in given:
        return Role.OBSERVER
    # Canvas's assistants are instructors as well.
    if any(role.startswith(("Instructor#TeachingAssistant", "TeachingAssistant")) for role in held):
        return Role.TA
    held = {role.partition("#")[0] for role in held}
    if held & {"Instructor", "Administrator"}:
        return Role.INSTRUCTOR
    if "Learner" in held:
        return Role.STUDENT
    if given & ADMINISTRATORS:
        return Role.INSTRUCTOR if not held else Role.OBSERVER
    return Role.OBSERVER if held else None


def standing_role(launch_role: str, roster_role: str, was_staff: bool) -> str:
    """Staff by either account are staff, and former staff never become reviewers by themselves."""
    for role in (launch_role, roster_role):
        if role in STAFF:
            return role
    return Role.OBSERVER if was_staff else launch_role or roster_role


def lesser(one: str, other: str) -> str:
    """The rights that both roles have. Staff have none of a student's, so together they only look on."""
    low, high = sorted((one, other), key=RANKS.index)
    return Role.OBSERVER if low == Role.STUDENT and high in STAFF else low
