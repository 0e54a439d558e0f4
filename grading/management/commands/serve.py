"""`secondmark serve`"""

import socket
from argparse import ArgumentParser
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connections
from django.urls import reverse

from grading.actions.accounts import invite_first_admin
from grading.actions.installation import claim_installation
from grading.demo.entrance import ROLES
from grading.demo.seed import seed_demo
from grading.jobs.hosting import start_embedded_workers
from grading.management.base import OperatorCommand
from grading.server import serve


class Command(OperatorCommand):
    help = "Serve Secondmark. Without REDIS_URL, background work runs in this process too."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.allow_abbrev = False
        parser.add_argument(
            "--demo", action="store_true", help="serve a simulated course, apart from real data"
        )
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000, help="0 takes any free port")
        parser.add_argument("--workers", type=int, default=1, help="web processes")

    def handle(self, *_: Any, host: str, port: int, workers: int, **options: Any) -> None:
        if workers > 1 and settings.EMBEDDED:
            raise CommandError(
                "Several web processes need REDIS_URL, through which they hear of each other's changes."
            )
        listener = self._listen(host, port)
        call_command("migrate", verbosity=0)
        claim_installation(as_demo=settings.DEMO)
        if settings.DEMO:
            self.stderr.write("Setting up the demo…", style_func=str)
            seed_demo()
        if settings.EMBEDDED:
            start_embedded_workers()
        self._greet(listener)
        connections.close_all()
        serve(listener, workers)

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
                f"  Enter as {label + ':':<18}{origin}{reverse('demo-enter', args=[role])}"
                for role, label in ROLES.items()
            ]
        elif invitation := invite_first_admin():
            lines.append(f"  Create the first account: {origin}{invitation.get_absolute_url()}")
        if not settings.EMBEDDED:
            lines.append("  Background work needs `secondmark worker` and `secondmark scheduler`.")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
