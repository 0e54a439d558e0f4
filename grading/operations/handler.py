"""Serves HTTP from a fixed pool of threads."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpResponse

from grading import live

THREADS = 12
# More than a few busy threads only fight over the interpreter, and slow the one that holds its course's lock.
TURNS = 2
# A request that takes longer is waiting for something, so the next need not wait for it.
TURN_SECONDS = 0.15


class PooledHandler(ASGIHandler):
    """Every view is synchronous, so a request whose body has arrived waits its turn and then stays on one thread.

    Django's own handler starts a thread for each request and hops to the event loop between middlewares. That
    adds to every request's cost, and in a rush it runs out of database connections.
    """

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self.threads = ThreadPoolExecutor(THREADS, "request")
        self.turns = asyncio.Semaphore(TURNS)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        live.adopt_running_loop()
        try:
            body = await self.read_body(receive)
        except RequestAborted:
            return
        async with self.turns:
            response = asyncio.get_running_loop().run_in_executor(self.threads, self._respond, scope, body)
            await asyncio.wait([response], timeout=TURN_SECONDS)
        await self.send_response(await response, send)

    def _respond(self, scope: Any, body: IO[bytes]) -> HttpResponse:
        """The whole reply, so that a slow reader holds neither a thread nor a database connection."""
        with body:
            signals.request_started.send(sender=type(self), scope=scope)
            request, refusal = self.create_request(scope, body)
            response = self.get_response(request) if request else refusal
            assert response is not None
            try:
                whole = HttpResponse(response.getvalue(), status=response.status_code)
            finally:
                response.close()
        whole.headers, whole.cookies = response.headers, response.cookies
        return whole
