"""Deployment, limits, storage and backups, on real processes."""

import json
import shlex
import socket
import subprocess

import boto3
import httpx
import pytest
import yaml
from moto.server import ThreadedMotoServer
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.services import Postgres, eventually
from tests.stack import CHECKOUT, COMMAND, Stack

PUBLIC = {
    "SECONDMARK_URL": "https://secondmark.example.edu",
    "SECONDMARK_METRICS_TOKEN": "a-token-for-prometheus",
}
PROXIED = {"Host": "secondmark.example.edu", "X-Forwarded-Proto": "https"}


def test_the_compose_files_commands_make_a_working_installation(needs):
    needs("postgres", "redis-server")
    services = yaml.safe_load((CHECKOUT / "compose.yaml").read_text())["services"]
    with Stack(production=True, starts=False, **PUBLIC) as stack:
        assert "no issues" in stack.run("check", "--deploy", "--fail-level", "WARNING")
        # The same commands, on loopback and on this test's port.
        stack.start_web(
            *shlex.split(services.pop("web")["command"])[2:], "--host", "127.0.0.1", "--port", str(stack.port)
        )
        for name, service in services.items():
            if service.get("image") == "secondmark":
                stack.start(*shlex.split(service["command"])[1:], called=name)

        scene = stack.call("tests.scenes.imported_course", 24)
        api = stack.api(scene["staff"][0]["token"])
        api.headers.update(PROXIED)
        eventually(lambda: api.get(f"assignments/{scene['assignment']}/supervision").json()["is_current"])
        assert httpx.get(f"{stack.url}/readyz").json() == {"database": "ok", "files": "ok", "redis": "ok"}
        assert httpx.get(f"{stack.url}/login").status_code == 301
        headers = httpx.get(f"{stack.url}/login", headers=PROXIED).headers
        assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
        assert "max-age" in headers["Strict-Transport-Security"]

        assert httpx.get(f"{stack.url}/metrics").status_code == 401
        metrics = httpx.get(
            f"{stack.url}/metrics", headers={"Authorization": "Bearer a-token-for-prometheus"}
        ).text
        assert all(name in metrics for name in ("queue_age_seconds", "fit_seconds", "passback_failures"))

        httpx.get(f"{stack.url}/join/a-secret-token?q=Quillfeather", headers=PROXIED)
        entries = [json.loads(line) for line in stack.log("serve").splitlines() if line.startswith("{")]
        assert {"route": "join/<slug:token>", "status": 404}.items() <= entries[-1].items()
        assert not any(
            secret in stack.log("serve")
            for secret in ("a-secret-token", "Quillfeather", scene["staff"][0]["token"])
        )


@pytest.mark.parametrize(
    ("unsafe", "cause"),
    [
        ({"SECONDMARK_URL": "http://secondmark.example.edu"}, "https"),
        ({"SECONDMARK_SECRET_KEY": "short"}, "50 random"),
    ],
)
def test_unsafe_settings_are_refused(unsafe, cause):
    with Stack(starts=False, **unsafe) as stack:
        refusal = subprocess.run(
            [*COMMAND, "serve", "--port", "0"],
            env=stack.environment,
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert refusal.returncode == 1
    assert cause in refusal.stderr


def test_a_backup_moves_everything_from_sqlite_and_disk_to_postgres_and_s3(needs, tmp_path):
    needs("postgres")
    with Stack() as old:
        scene = old.call("tests.scenes.course_in_mid_term", 8, ["released", "submitting"])
        token, address = scene["students"][0]["token"], f"assignments/{scene['submitting']}/mine"
        receipt = (
            old.api(token).post(f"{address}/submission", files={"files": ("essay.txt", b"Kept.")}).json()
        )
        old.run("backup", tmp_path / "while-running.zip")
        old.kill("serve")
        old.run("backup", tmp_path / "backup.zip")
        rows = old.call("tests.scenes.every_row")

    s3 = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    s3.start()
    endpoint = "http://{}:{}".format(*s3.get_host_and_port())
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    bucket = boto3.resource("s3", endpoint_url=endpoint, region_name="us-east-1", **keys).create_bucket(
        Bucket="work"
    )
    on_s3 = {name.upper(): value for name, value in keys.items()} | {
        "AWS_ENDPOINT_URL": endpoint,
        "SECONDMARK_S3_BUCKET": "work",
    }
    with Postgres() as postgres, Stack(starts=False, DATABASE_URL=postgres.new_database(), **on_s3) as new:
        new.callback(s3.stop)
        new.run("restore", tmp_path / "backup.zip")
        assert new.call("tests.scenes.every_row") == rows
        assert len(list(bucket.objects.all())) == 2
        with pytest.raises(AssertionError, match="has been used"):
            new.run("restore", tmp_path / "while-running.zip")
        new.start_web()
        api = new.api(token)
        assert api.get(f"attachments/{receipt['files'][0]['id']}").content == b"Kept."
        assert api.post(f"{address}/submission", files={"files": ("new.txt", b"New.")}).status_code == 201


def test_requests_past_a_limit_are_refused_under_a_cap_on_memory():
    capped = ["prlimit", "--data=1500000000", *COMMAND]
    with Stack(command=capped, SECONDMARK_API_RATE="12/minute") as stack:
        scene = stack.call("tests.scenes.course_in_mid_term", 6, ["submitting"])
        api, address = (
            stack.api(scene["students"][0]["token"]),
            f"assignments/{scene['submitting']}/mine/submission",
        )
        as_json = {"Content-Type": "application/json"}

        def refusal(**request):
            reply = api.post(address, **request)
            return reply.status_code, reply.text

        assert refusal(content="[" * 200_000, headers=as_json) == (
            400,
            '{"detail":"The JSON is nested more than 10 deep."}',
        )
        assert "200000 characters" in refusal(json={"text": "x" * 200_001})[1]
        assert "larger than 25 MB" in refusal(files={"files": ("big.txt", b"x" * 25_000_001)})[1]
        assert refusal(content=iter([b" " * 2_600_000]), headers=as_json)[0] == 413
        with socket.create_connection(("127.0.0.1", stack.port)) as connection:
            connection.sendall(
                b"POST /login HTTP/1.1\r\nHost: localhost\r\n"
                b"Content-Type: multipart/form-data\r\nContent-Length: 9000000000\r\n\r\n"
            )
            assert b" 413 " in connection.recv(100)

        def closing_code(*messages):
            staff = {"Authorization": f"Token {scene['staff'][0]['token']}"}
            with connect(
                f"ws://127.0.0.1:{stack.port}/ws/courses/{scene['course']}", additional_headers=staff
            ) as live:
                with pytest.raises(ConnectionClosed) as closed:
                    for message in messages:
                        live.send(message)
                    while True:
                        live.recv(timeout=30)
                return closed.value.rcvd.code

        assert closing_code("x" * 2000) == 1009
        assert closing_code(*["sync"] * 130) == 4429
        assert "Traceback" not in stack.log("serve")
        assert [api.get("courses").status_code for _ in range(12)][-1] == 429
