"""Real PostgreSQL and Redis servers on loopback. `python -m tests.services COMMAND` runs a command on PostgreSQL."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import psycopg
import redis

SEARCH_PATH = os.pathsep.join(
    [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)), os.environ["PATH"]]
)


def program(name):
    return shutil.which(name, path=SEARCH_PATH)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(probe, seconds=60, ignoring=()):
    """The first true result of `probe`."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := probe():
                return result
        except ignoring:
            pass
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {seconds} s.")
        time.sleep(0.05)


class Service:
    stop_signal = signal.SIGTERM

    def __enter__(self):
        self.port = free_port()
        self.folder = tempfile.mkdtemp(prefix="secondmark-service-")
        self.prepare()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()


class Postgres(Service):
    # An immediate shutdown: the next start recovers as from a crash.
    stop_signal = signal.SIGQUIT

    def prepare(self):
        # PostgreSQL refuses to run as root.
        self.options = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:
            self.options["user"] = "nobody"
            shutil.chown(self.folder, "nobody")
        command = [
            program("initdb"),
            "-D",
            "data",
            "-U",
            "secondmark",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-sync",
        ]
        subprocess.run(command, check=True, **self.options)

    def start(self):
        command = [
            program("postgres"),
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-k",
            self.folder,
        ]
        self.process = subprocess.Popen(command, **self.options)
        eventually(
            lambda: psycopg.connect(self.url("postgres")).close() or True, ignoring=psycopg.OperationalError
        )

    def url(self, database):
        return f"postgresql://secondmark@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"db_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis(Service):
    """Keeps nothing on disk, so a restart loses its queues."""

    def start(self):
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        self.url = f"redis://127.0.0.1:{self.port}/0"
        eventually(redis.Redis.from_url(self.url).ping, ignoring=redis.ConnectionError)


if __name__ == "__main__":
    with Postgres() as postgres:
        sys.exit(
            subprocess.run(
                sys.argv[1:], env=os.environ | {"DATABASE_URL": postgres.new_database()}
            ).returncode
        )
