"""`secondmark serve`"""

import contextlib
import gc
import socket
from argparse import ArgumentParser
from ipaddress import ip_address
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connections
from django.urls import reverse

from gradefiles import work
from grading.actions.accounts import invite_first_admin
from grading.actions.installation import claim_installation
from grading.demo.entrance import ROLES
from grading.demo.seed import seed_demo
from grading.jobs.hosting import start_embedded_workers
from mechanisms.errors import InputError

LARGEST_SOCKET_MESSAGE = 1024


class Command(BaseCommand):
    help = "Serve Secondmark. Without REDIS_URL, background work runs in this process too."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.allow_abbrev = False
        parser.add_argument(
            "--demo", action="store_true", help="serve a simulated course, apart from real data"
        )
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000, help="0 takes any free port")

    def handle(self, *_: Any, host: str, port: int, **options: Any) -> None:
        listener = self._listen(host, port)
        try:
            call_command("migrate", verbosity=0)
            claim_installation(as_demo=settings.DEMO)
        except (InputError, OperationalError) as error:
            raise CommandError(error) from error
        if settings.DEMO:
            self.stderr.write("Setting up the demo…", style_func=str)
            seed_demo()
        if settings.EMBEDDED:
            start_embedded_workers()
        work.warm_up()
        self._greet(listener)
        connections.close_all()
        config = uvicorn.Config(
            "grading.asgi:application",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            ws_max_size=LARGEST_SOCKET_MESSAGE,
            timeout_graceful_shutdown=5,
        )
        config.load()
        # The libraries' objects never die, and collecting over them would stall a request now and then.
        gc.freeze()
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])

    def _listen(self, host: str, port: int) -> socket.socket:
        try:
            family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
            if settings.DEMO and not ip_address(address[0]).is_loopback:
                raise CommandError(
                    "Anyone can enter the demo as its instructor, so it is served on loopback only."
                )
            return socket.create_server(address, family=family, backlog=2048)
        except (OSError, OverflowError) as error:
            raise CommandError(
                f"Cannot listen on {host}:{port}: {error}. Choose another with --port."
            ) from error

    def _greet(self, listener: socket.socket) -> None:
        host, port = listener.getsockname()[:2]
        origin = settings.PUBLIC_URL or f"http://{host if host == '127.0.0.1' else 'localhost'}:{port}"
        lines = [f"Secondmark is at {origin}/ and keeps its data in {settings.DATA_DIR}"]
        if settings.DEMO:
            lines += [
                f"  Enter as {label + ':':<12}{origin}{reverse('demo-enter', args=[role])}"
                for role, label in ROLES.items()
            ]
        elif invitation := invite_first_admin():
            lines.append(f"  Create the first account: {origin}{invitation.get_absolute_url()}")
        if not settings.EMBEDDED:
            lines.append("  Background work needs `secondmark worker` and `secondmark scheduler`.")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
