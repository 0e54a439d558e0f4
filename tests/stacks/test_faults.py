"""After each fault, nothing acknowledged is lost, nothing is applied twice, and work resumes by itself."""

import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.services import eventually
from tests.stack import Stack


@pytest.fixture
def stack(production):
    with Stack(production) as running:
        yield running


def state_of(api, assignment):
    return api.get(f"assignments/{assignment}/supervision").raise_for_status().json()


def settled(api, assignment):
    def current():
        state = state_of(api, assignment)
        return state["is_current"] and state["fit"]["state"] == "done" and state

    return eventually(current, seconds=180, ignoring=httpx.HTTPError)


def check_one(api, assignment):
    submission = api.post(f"assignments/{assignment}/claim").raise_for_status().json()["submission"]
    api.post(f"submissions/{submission}/checks", json={"score": 5}).raise_for_status()


def logged(api, course, verb):
    events = api.get(f"courses/{course}/events?page_size=1000").json()["results"]
    return [event for event in events if event["verb"] == verb]


def kill_the_worker_in_mid_fit(stack):
    host = "worker" if stack.production else "serve"
    stack.call("tests.scenes.wait_until_idle")
    # With its warm children frozen, a fit starts and cannot finish.
    session = str(stack.processes[host].pid)
    subprocess.run(["pkill", "-STOP", "--session", session, "--full", "grading.jobs.computing"], check=True)
    scene = stack.call("tests.scenes.imported_course", 24)
    api = stack.api(scene["staff"][0]["token"])
    eventually(lambda: state_of(api, scene["assignment"])["fit"]["state"] == "running")
    assert not logged(api, scene["course"], "fitted")
    stack.kill(host)
    (stack.start_worker if stack.production else stack.start_web)()
    assert settled(api, scene["assignment"])["ungraded"] == 0
    assert len(logged(api, scene["course"], "fitted")) == 1


def kill_the_web_process_in_mid_upload(stack):
    scene = stack.call("tests.scenes.course_in_mid_term", 6, ["submitting"])
    token, address = scene["students"][0]["token"], f"assignments/{scene['submitting']}/mine"
    api = stack.api(token)
    receipt = api.post(f"{address}/submission", files={"files": ("first.txt", b"The first version.")}).json()
    with socket.create_connection(("127.0.0.1", stack.port)) as upload:
        head = (
            f"POST /api/{address}/submission HTTP/1.1\r\nHost: localhost\r\nAuthorization: Token {token}\r\n"
        )
        head += "Content-Type: multipart/form-data; boundary=x\r\nContent-Length: 9000000\r\n\r\n"
        part = '--x\r\nContent-Disposition: form-data; name="files"; filename="second.txt"\r\n\r\n'
        upload.sendall((head + part + "half " * 900_000).encode())
        stack.kill("serve")
    stack.start_web()
    assert api.get(address).json()["submission"] == receipt
    assert api.get(f"attachments/{receipt['files'][0]['id']}").content == b"The first version."


def race_two_tas_and_a_release(stack):
    scene = stack.call("tests.scenes.course_in_mid_term", 20, ["checking"])
    assignment = scene["checking"]
    instructor, ta = (stack.api(each["token"]) for each in scene["staff"])
    with ThreadPoolExecutor(4) as pool:
        held = list(
            pool.map(
                lambda api: api.post(f"assignments/{assignment}/claim").json()["submission"], (instructor, ta)
            )
        )
        assert held[0] != held[1]

        def release():
            return instructor.post(f"assignments/{assignment}/release", json={"knowingly": True}).status_code

        racers = [
            pool.submit(release),
            *(
                pool.submit(api.post, f"submissions/{pk}/checks", json={"score": 0})
                for api, pk in zip((instructor, ta), held, strict=True)
            ),
            pool.submit(release),
        ]
    assert [racer.result().status_code for racer in racers[1:3]] == [201, 201]
    assert {racers[0].result(), racers[3].result()} <= {204, 400}
    assert settled(instructor, assignment)["checks"] == 8
    eventually(lambda: release() == 204 or logged(instructor, scene["course"], "released"))
    assert len(logged(instructor, scene["course"], "released")) == 1
    assert len(logged(instructor, scene["course"], "grade released")) == 40
    # Each check is in the released grade, or waits as a proposed change.
    zeros = [
        row
        for row in instructor.get(f"assignments/{assignment}/grades").json()["results"]
        if row["proposed"]["points"] == 0
    ]
    assert len(zeros) == 2
    assert all(row["released"]["points"] == 0 or row["is_changed"] for row in zeros)


def restart_redis_and_postgres_and_repeat_a_task(stack):
    scene = stack.call("tests.scenes.imported_course", 24)
    api, assignment = stack.api(scene["staff"][0]["token"]), scene["assignment"]
    settled(api, assignment)

    stack.redis.stop()
    check_one(api, assignment)
    assert httpx.get(f"{stack.url}/readyz").json()["redis"] == "down"
    stack.redis.start()
    assert settled(api, assignment)["checks"] == 1

    check_one(api, assignment)
    stack.postgres.stop()
    stack.postgres.start()
    assert settled(api, assignment)["checks"] == 2
    assert httpx.get(f"{stack.url}/readyz").status_code == 200

    fits = len(logged(api, scene["course"], "fitted"))
    stack.python(
        "from grading.jobs import runner; from grading.tasks import run_job;"
        f"job = runner.request('fit', {scene['course']}, Course.objects.get(pk={scene['course']}));"
        "[run_job.delay(job.pk) for _ in range(3)]"
    )
    settled(api, assignment)
    assert len(logged(api, scene["course"], "fitted")) == fits + 1


def test_one_installation_survives_every_fault_in_turn(stack):
    race_two_tas_and_a_release(stack)
    kill_the_web_process_in_mid_upload(stack)
    kill_the_worker_in_mid_fit(stack)
    if stack.production:
        restart_redis_and_postgres_and_repeat_a_task(stack)
