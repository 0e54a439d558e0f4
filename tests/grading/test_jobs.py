import os
from datetime import timedelta

import pytest

from grading.jobs import runner
from grading.jobs.computing import compute
from grading.models import Job, JobState
from mechanisms.errors import InputError
from mechanisms.progress import ignore_progress
from tests.computations import die, halve
from tests.fixtures import browser_of, run_jobs

steps = []


def next_step(run):
    return steps.pop(0)(run)


@pytest.fixture
def ask(settings, course):
    settings.JOB_KINDS = settings.JOB_KINDS | {"fit": {"queue": "fits", "handler": f"{__name__}.next_step"}}
    steps.clear()
    return lambda: runner.request("fit", course.pk, course)


def fail(error):
    raise error


def test_requests_during_a_run_lead_to_one_more(ask):
    steps.extend([lambda run: [ask(), ask(), ask()] and "first", lambda run: "second", lambda run: "third"])
    ask()
    run_jobs()
    assert Job.objects.values_list("state", "result").get() == (JobState.DONE, "second")


def test_a_message_delivered_twice_runs_once(ask):
    steps.extend([lambda run: runner.run(run.job.pk) or "first", lambda run: "second"])
    job = ask()
    runner.run(job.pk)
    runner.run(job.pk)
    assert Job.objects.get().result == "first"


def test_a_run_given_up_for_dead_cannot_finish_the_job(ask):
    def hang(run):
        runner.revive(dead_after=timedelta(0))
        run_jobs()
        return "late"

    steps.extend([hang, lambda run: "revived"])
    runner.run(ask().pk)
    assert Job.objects.get().result == "revived"


def test_a_job_that_keeps_killing_its_worker_fails(ask):
    job = ask()
    for _ in range(runner.MOST_DEATHS):
        assert Job.objects.filter(state=JobState.QUEUED).update(state=JobState.RUNNING)
        runner.revive(dead_after=timedelta(0))
    job.refresh_from_db()
    assert job.state == JobState.FAILED


@pytest.mark.parametrize(
    ("error", "shown"),
    [(InputError("Too few reviews."), "Too few reviews."), (KeyError("secret"), "(KeyError)")],
)
def test_a_failed_fit_says_what_went_wrong_and_can_be_run_again(ask, assignment, ta, error, shown):
    steps.extend([lambda run: fail(error), lambda run: {}])
    ask()
    run_jobs()
    browser = browser_of(ta)
    page = browser.get(f"/assignments/{assignment.pk}/live").text
    assert shown in page
    assert "secret" not in page
    browser.post(f"/courses/{assignment.course_id}/refit")
    run_jobs()
    assert "The fit failed" not in browser.get(f"/assignments/{assignment.pk}/live").text


def test_computing_reuses_a_child_and_survives_its_death():
    heard = []
    half, child = compute(halve, 8, progress=heard.append)
    assert (half, heard) == (4, [0.5])
    assert compute(halve, 2, progress=ignore_progress)[1] == child != os.getpid()
    with pytest.raises(InputError, match="stopped"):
        compute(die, progress=ignore_progress)
    assert compute(halve, 2, progress=ignore_progress)[0] == 1
