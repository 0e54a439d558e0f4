"""Tells open browsers that something changed. They fetch the new state themselves."""

import asyncio
from typing import Any

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.db import transaction

_server_loop: asyncio.AbstractEventLoop | None = None


def adopt_running_loop() -> None:
    """The in-memory layer wakes a consumer only when the message is sent on the consumer's own loop."""
    global _server_loop
    _server_loop = asyncio.get_running_loop()


def staff_of(course_id: int) -> str:
    return f"course.{course_id}.staff"


def send(audience: str, message: dict[str, Any]) -> None:
    group_send = get_channel_layer().group_send
    event = {"type": "push", "message": message}
    if _server_loop and _server_loop.is_running():
        asyncio.run_coroutine_threadsafe(group_send(audience, event), _server_loop)
    else:
        async_to_sync(group_send)(audience, event)


def send_on_commit(audience: str, message: dict[str, Any]) -> None:
    """A failure is logged and goes no further: browsers catch up by revision."""
    transaction.on_commit(lambda: send(audience, message), robust=True)
