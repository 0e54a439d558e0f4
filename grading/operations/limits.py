"""Refuses a request that is too large before Django stores its body."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

LARGEST_UPLOAD = 260_000_000
LARGEST_BODY = 2_500_000

Application = Callable[..., Awaitable[None]]


def limit_body(application: Application) -> Application:
    async def limited(
        scope: dict[str, Any], receive: Callable[[], Awaitable[Any]], send: Application
    ) -> None:
        headers = dict(scope["headers"])
        most = LARGEST_UPLOAD if headers.get(b"content-type", b"").startswith(b"multipart/") else LARGEST_BODY
        received = 0

        async def counting() -> Any:
            """A chunked body declares no length."""
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > most:
                await _refuse(send, most)
                return {"type": "http.disconnect"}
            return message

        if int(headers.get(b"content-length", 0)) > most:
            await _refuse(send, most)
        else:
            await application(scope, counting, send)

    return limited


async def _refuse(send: Application, most: int) -> None:
    detail = f"The request is larger than {most / 10**6:g} MB, so nothing was saved. Go back and send less."
    await send(
        {"type": "http.response.start", "status": 413, "headers": [(b"content-type", b"application/json")]}
    )
    await send({"type": "http.response.body", "body": json.dumps({"detail": detail}).encode()})
