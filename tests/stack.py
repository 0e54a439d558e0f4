"""A whole installation as real processes, embedded or on PostgreSQL and Redis."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx

from tests.services import Postgres, Redis, eventually, free_port

CHECKOUT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, str(CHECKOUT / "manage.py")]
INHERITED_SETTINGS = ("DATABASE_URL", "REDIS_URL", "EMAIL_URL", "SECONDMARK_", "DJANGO_SETTINGS_MODULE")


class Stack(ExitStack):
    grouping = {"start_new_session": True}

    def __init__(self, production=False, demo=False, workers=2, command=COMMAND, starts=True, **environment):
        super().__init__()
        self.production, self.demo, self.workers, self.command = production, demo, workers, command
        self.environment = {
            k: v for k, v in os.environ.items() if not k.startswith(INHERITED_SETTINGS)
        } | environment
        self.processes, self.starts = {}, starts
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        super().__enter__()
        try:
            self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="secondmark-stack-")))
            self.environment["SECONDMARK_DATA_DIR"] = str(self.folder / "data")
            if self.demo:
                self.environment["SECONDMARK_DEMO"] = "1"
            if self.production:
                self.postgres, self.redis = self.enter_context(Postgres()), self.enter_context(Redis())
                self.environment |= {
                    "DATABASE_URL": self.postgres.new_database(),
                    "REDIS_URL": self.redis.url,
                }
            self.callback(lambda: [self.kill(name) for name in list(self.processes)])
            if self.starts:
                self.start_web()
            if self.starts and self.production:
                self.start_worker()
                self.start("scheduler")
        except BaseException:
            self.close()
            raise
        return self

    def start(self, command, *options, called=None):
        name = called or command
        with (self.folder / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(
                [*self.command, command, *options],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                **self.grouping,
            )

    def start_web(self, *options):
        self.start("serve", "--port", str(self.port), *(["--demo"] if self.demo else []), *options)

        def is_ready():
            assert self.processes["serve"].poll() is None, self.log("serve")
            return httpx.get(f"{self.url}/healthz").status_code == 200

        eventually(is_ready, seconds=120, ignoring=httpx.TransportError)

    def start_worker(self):
        self.start("worker", "--concurrency", str(self.workers))

    def kill(self, name):
        process = self.processes.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def run(self, *arguments):
        """A management command against this installation. Returns what it printed."""
        done = subprocess.run(
            [*self.command, *arguments], env=self.environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def python(self, code):
        """Runs Python inside this installation, with its models imported."""
        return self.run("shell", "--verbosity", "0", "--command", code)

    def call(self, function, *arguments):
        """Calls a function of the tests, given by its dotted name, inside this installation."""
        found = f"__import__('pkgutil').resolve_name({function!r})"
        code = f"import json, sys; sys.path.append({str(CHECKOUT)!r}); print(json.dumps({found}(*{arguments!r})))"
        return json.loads(self.python(code).splitlines()[-1])

    @property
    def first_account_link(self):
        return re.search(r"http://\S+/join/\S+", self.log("serve"))[0]

    def api(self, token):
        headers = {"Authorization": f"Token {token}"}
        return self.enter_context(httpx.Client(base_url=f"{self.url}/api/", headers=headers, timeout=600))
