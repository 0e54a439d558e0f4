"""On a real Redis, with a real worker."""

import signal
import subprocess
from dataclasses import replace

import pytest
import redis
from django.core.management import call_command

from mechanisms.classroom import prepare
from mechanisms.errors import InputError
from simulations import plugins
from simulations.running import cluster
from tests.semesters import careful_class
from tests.services import Redis, eventually, free_port
from tests.simulations.commands import SMALL, documented, job_of, running, simulate


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    path = tmp_path_factory.mktemp("plugin") / "mine.py"
    path.write_text(documented("python"))
    return path


@pytest.fixture(scope="module")
def server(needs, plugin):
    needs("redis-server")
    with (
        Redis() as server,
        running(
            "simulation_worker", server.url, "--workers", 1, "--plugin", plugin, stdout=subprocess.DEVNULL
        ),
    ):
        yield server


@pytest.fixture(autouse=True)
def deadline():
    """A run waits for its workers for ever."""
    before = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("The worker did not answer."))
    signal.alarm(120)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, before)


def units_of(job):
    return dict(enumerate(job.experiment.units(job.study)))


def here(job):
    return {number: job.perform(unit) for number, unit in units_of(job).items()}


def small(**options):
    return job_of(
        "continuous-effort", students=12, semesters=2, assignments="1..6", mechanisms="mse", **options
    )


def test_the_command_gives_the_same_results_on_celery(
    server, plugin, tmp_path, no_figures, own_registries, monkeypatch
):
    options = f"{SMALL},distance --plugin {plugin}"
    monkeypatch.setenv("REDIS_URL", server.url)
    call_command("simulate", *options.split(), "--celery", "--out", str(tmp_path / "far"))
    simulate(options, tmp_path / "near")
    assert (tmp_path / "far" / "results.csv").read_bytes() == (tmp_path / "near" / "results.csv").read_bytes()
    assert not redis.Redis.from_url(server.url).keys("simulations:*")


def test_a_real_class_reaches_the_worker_whole(server):
    reviews, staff = careful_class()
    classroom = prepare(reviews, staff[::2], (0, 10))
    job = job_of("robustness", classroom, deviators=3, mechanisms="phi-p-kl", strategies="add-noise")
    assert dict(cluster.on_celery(job, units_of(job), server.url)) == here(job)


def test_a_worker_refuses_what_it_might_do_differently(server, monkeypatch):
    job = replace(small(), plugins=(plugins.Plugin("other.py", b"", (), ()),))
    with pytest.raises(InputError, match="lacks this run's plug-ins"):
        list(cluster.on_celery(job, units_of(job), server.url))
    monkeypatch.setattr(cluster, "code_digest", lambda: "edited")
    with pytest.raises(InputError, match="copy of Secondmark differs"):
        list(cluster.on_celery(small(), units_of(job), server.url))
    theirs = cluster.versions()
    monkeypatch.setattr(cluster, "versions", lambda: theirs | {"numpy": "1.0"})
    with pytest.raises(InputError, match=r"the command has 1\.0"):
        list(cluster.on_celery(small(), units_of(job), server.url))


def test_lost_units_are_sent_again(server, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0.5)
    job, client = small(), redis.Redis.from_url(server.url)
    finished = cluster.on_celery(job, units_of(job), server.url)
    first = next(finished)
    (answers,) = eventually(lambda: client.keys("simulations:*:answers"))
    client.delete(answers)
    assert dict([first, *finished]) == here(job)


def test_a_run_outlives_a_restart_of_redis(server):
    job = small()
    finished = cluster.on_celery(job, units_of(job), server.url)
    first = next(finished)
    # Whether the restart interrupts an acknowledgement is a matter of luck, so see that none goes to Redis.
    assert "cmdstat_zrem" not in redis.Redis.from_url(server.url).info("commandstats")
    server.stop()
    server.start()
    assert dict([first, *finished]) == here(job)


def test_an_absent_redis_is_explained_without_its_password(monkeypatch):
    monkeypatch.delenv("REDIS_URL", raising=False)
    with pytest.raises(InputError, match="set REDIS_URL"):
        cluster.broker_url("")
    with pytest.raises(InputError, match="cannot be reached") as refusal:
        cluster.broker_url(f"redis://:hush@127.0.0.1:{free_port()}/0")
    assert "hush" not in str(refusal.value)
