"""Schemathesis against the served OpenAPI schema. SCHEMATHESIS_EXAMPLES=100 searches longer."""

import os
import re
from collections import Counter

import requests
import schemathesis
from django.db import transaction
from hypothesis import HealthCheck, Phase, given, settings
from rest_framework.throttling import UserRateThrottle
from schemathesis import GenerationMode

from grading.actions import budgets, departments, submissions
from tests.fixtures import api_of, end_phase, new_user, open_assignment

EXAMPLES = int(os.environ.get("SCHEMATHESIS_EXAMPLES", 4))


def generated(operation):
    cases = []
    has_body = bool(list(operation.body))
    for mode in GenerationMode if has_body else [GenerationMode.POSITIVE]:

        @settings(
            max_examples=EXAMPLES if has_body or list(operation.query) else 1,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(generation_mode=mode))
        def collect(case):
            cases.append(case)

        collect()
    return cases


def status_of(client, case, ids):
    """Real ids replace the generated ones, which would all be answered 404. Nothing is kept."""
    noun = case.path.removeprefix("/api/").removeprefix("lti/").partition("/")[0]
    known = ids | {"id": ids.get(noun, 1)}
    case.path_parameters = {name: known[name] for name in re.findall(r"{(\w+)}", case.path)}
    sent = requests.Request(**case.as_transport_kwargs(base_url="http://testserver")).prepare()
    with transaction.atomic():
        response = client.generic(
            sent.method, sent.path_url, sent.body or b"", sent.headers.get("Content-Type", "")
        )
        transaction.set_rollback(True)
    return response.status_code


def test_no_generated_request_causes_a_server_error(world, students, course, monkeypatch):
    monkeypatch.setattr(UserRateThrottle, "allow_request", lambda *_: True)
    ids, people = world
    instructor, student = people["instructor"], people["owner"]
    site_admin = new_user(is_superuser=True)
    department = departments.create_department(site_admin, "Mathematics")
    departments.add_admin(site_admin, department, instructor.user.email)
    budget = budgets.create_budget(instructor.user, department, term="Spring", hours=10)
    released = ids | {"student": student.pk, "number": 1, "lms": "canvas"}
    released |= {"department": department.pk, "budget": budget.pk}

    reviewing = open_assignment(instructor, reviews_per_student=2)
    for each in students[:4]:
        work = submissions.submit(each, reviewing, text="An essay.")
    end_phase(instructor, reviewing)
    under_review = released | {"assignments": reviewing.pk, "submissions": work.pk}
    under_review["reviews"] = student.reviews.filter(submission__assignment=reviewing).first().pk
    open_for_work = released | {"assignments": open_assignment(instructor).pk}

    as_staff, as_student = api_of(instructor), api_of(student)
    as_staff.raise_request_exception = as_student.raise_request_exception = False
    schema = schemathesis.openapi.from_dict(as_staff.get("/api/schema?format=json").json())
    statuses, failures = Counter(), []
    for operation in (result.ok() for result in schema.get_all_operations()):
        client = as_student if operation.definition.raw["tags"] == ["students"] else as_staff
        for case in generated(operation):
            for scene in (released, under_review, open_for_work):
                status = status_of(client, case, scene)
                statuses[status // 100] += 1
                if status >= 500:
                    failures.append(f"{operation.label} {case.query} {case.body!r:.300}")
    assert not failures, "\n".join(dict.fromkeys(failures))
    assert statuses[2] > statuses.total() / 5
