"""The websocket on which a course's staff hear of changes."""

import time
from collections import deque
from typing import Any
from urllib.parse import urlsplit

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings

from grading import access, live
from grading.models import ApiToken, Course

FORBIDDEN, TOO_MANY_MESSAGES = 4403, 4429
MOST_MESSAGES_A_MINUTE = 120


class LiveConsumer(AsyncJsonWebsocketConsumer):
    """Says `{"type": "changed", "revision": N}` on connecting, on every change and in answer to any message."""

    def audience(self, pk: int) -> str:
        raise NotImplementedError

    def revision_for(self, user: Any, pk: int) -> int | None:
        """None for a user who may not listen."""
        raise NotImplementedError

    async def connect(self) -> None:
        live.adopt_running_loop()
        self.heard_at: deque[float] = deque(maxlen=MOST_MESSAGES_A_MINUTE)
        self.pk = self.scope["url_route"]["kwargs"]["pk"]
        self.user = await database_sync_to_async(self._user)()
        if await self._revision() is None:
            await self.close(FORBIDDEN)
            return
        await self.channel_layer.group_add(self.audience(self.pk), self.channel_name)
        await self.accept()
        await self.receive()

    async def disconnect(self, code: int) -> None:
        await self.channel_layer.group_discard(self.audience(self.pk), self.channel_name)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **_: Any) -> None:
        """Browsers ask now and then, which mends a lost message and ends a removed member's socket."""
        now = time.monotonic()
        if len(self.heard_at) == MOST_MESSAGES_A_MINUTE and now - self.heard_at[0] < 60:
            await self.close(TOO_MANY_MESSAGES, f"More than {MOST_MESSAGES_A_MINUTE} messages in a minute.")
            return
        self.heard_at.append(now)
        revision = await self._revision()
        if revision is None:
            await self.close(FORBIDDEN)
        else:
            await self.send_json({"type": "changed", "revision": revision})

    async def dispatch(self, message: dict[str, Any]) -> None:
        """Channels visits the database's thread before each message, which a push to hundreds has no need of."""
        if message["type"] == "push":
            await self.send_json(message["message"])
        else:
            await super().dispatch(message)

    async def _revision(self) -> int | None:
        return await database_sync_to_async(self.revision_for)(self.user, self.pk) if self.user else None

    def _user(self) -> Any:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in self.scope["headers"]}
        if "authorization" in headers:
            return ApiToken.owner_of(headers["authorization"].rpartition(" ")[2])
        # A browser sends our cookie along from any site's page, so only our own pages may use it.
        origin = headers.get("origin")
        if origin is None or origin == settings.PUBLIC_URL or urlsplit(origin).netloc == headers.get("host"):
            return self.scope["user"]
        return None


class CourseConsumer(LiveConsumer):
    def audience(self, pk: int) -> str:
        return live.staff_of(pk)

    def revision_for(self, user: Any, pk: int) -> int | None:
        member = access.membership(user, pk)
        return Course.objects.get(pk=pk).revision if member and member.is_staff else None
