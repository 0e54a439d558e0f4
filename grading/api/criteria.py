"""How peers err on a course's pass/fail criteria, with staff grades as the truth."""

from rest_framework import serializers

from grading import access
from grading.actions import criteria
from grading.api.base import operation, route
from grading.api.evidence import EvidenceSerializer
from grading.jobs import runner
from grading.models import Course, Job, Member


class CriteriaDiagnosisSerializer(EvidenceSerializer):
    result = serializers.JSONField(
        allow_null=True,
        help_text="`criteria` counts the errors on each criterion. `report` is that of `crowd --json`, or else "
        "null, with the cause in `untested`. `experts` holds members' ids, and `diabolical` submissions and criteria.",
    )


@operation(Course, access.STAFF, gives=CriteriaDiagnosisSerializer, status=202)
def request_diagnosis(member: Member, course: Course) -> Job:
    """Start holding peers' verdicts on the pass/fail criteria against the staff's."""
    return criteria.request_diagnosis(member, course)


@operation(Course, access.STAFF, gives=CriteriaDiagnosisSerializer)
def read_diagnosis(member: Member, course: Course) -> Job | None:
    """Read the latest diagnosis of the pass/fail criteria. 204 means that none was asked for."""
    return runner.find("criteria", course.pk)


routes = [route("courses/<int:pk>/criteria", "criteria", get=read_diagnosis, post=request_diagnosis)]
