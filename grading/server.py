"""The web server."""

import contextlib
import gc
import socket
import threading
from typing import Any

import uvicorn
from django.conf import settings
from django.urls import get_resolver
from uvicorn.supervisors import Multiprocess

from gradefiles import work

LARGEST_SOCKET_MESSAGE = 1024


def serve(listener: socket.socket, processes: int) -> None:
    config = uvicorn.Config(
        f"{__name__}:warm_application",
        factory=True,
        workers=processes,
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        forwarded_allow_ips=settings.TRUSTED_PROXIES,
        ws_max_size=LARGEST_SOCKET_MESSAGE,
        ws_per_message_deflate=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    with contextlib.suppress(KeyboardInterrupt):
        if processes > 1:
            Multiprocess(config, [listener]).run()
        else:
            uvicorn.Server(config).run([listener])


def warm_application() -> Any:
    """Pays, in each web process, for what its first request would otherwise wait for."""
    from grading.asgi import application
    from grading.operations.handler import TURNS

    get_resolver().reverse_dict  # noqa: B018
    threading.Thread(target=work.warm_up, args=[TURNS], daemon=True).start()
    # The libraries' objects never die, and collecting over them would stall a request now and then.
    gc.freeze()
    # A request makes thousands of short-lived objects, which at the default would be walked many times.
    gc.set_threshold(20_000)
    return application
