from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from lti import keys
from lti.models import ToolKey
from tests.fixtures import *  # noqa: F403
from tests.lms_browsing import Lms

_first_key = {}


@pytest.fixture
def new_lms(db, settings):
    """Starts a platform, which has yet to register."""
    settings.LTI_PRIVATE_HOSTS = ["127.0.0.1"]
    # Making a key takes longer than most tests do.
    if _first_key:
        ToolKey.objects.create(**_first_key)
    else:
        _first_key.update(keys.published().values("public_jwk", "private_pem", "sealed_with").get())
    with ExitStack() as stack:
        yield lambda family: stack.enter_context(Lms(family))


@pytest.fixture(params=["canvas", "moodle"])
def lms(request, new_lms):
    return new_lms(request.param).register()


@pytest.fixture
def taught(lms):
    """A course in the LMS, with an activity that its teacher has opened."""
    course = lms.new_course()
    teacher = course.enrol("teacher")
    activity = lms.deep_link(course, teacher)
    tab = lms.launch(course, teacher, activity)
    assignment = lms.assignment(activity)
    return SimpleNamespace(
        course=course,
        teacher=teacher,
        activity=activity,
        tab=tab,
        assignment=assignment,
        instructor=lms.member(course, teacher),
    )
