"""Plans that are quick to simulate."""

from functools import partial

import pytest

from grading.actions import plans
from grading.jobs import planning
from grading.models import Plan
from mechanisms.planning.planner import make_plan
from tests.fixtures import run_jobs


@pytest.fixture
def brief_plans(monkeypatch):
    """The real job in its real child process, with two rounds of classes."""
    monkeypatch.setattr(planning, "make_plan", partial(make_plan, simulations=25))


def answered(instructor, assignment, **entries):
    plans.ask(instructor, assignment, **entries)
    run_jobs()
    return Plan.objects.get(assignment=assignment).answer
