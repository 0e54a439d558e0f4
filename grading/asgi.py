"""The ASGI application: pages and API over HTTP, live updates over websockets."""

import os
from typing import Any

import django
from django.conf import settings
from django.utils.module_loading import import_string

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "grading.settings.service")
django.setup(set_prefix=False)

from channels.auth import AuthMiddlewareStack  # noqa: E402
from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402
from channels.security.websocket import WebsocketDenier  # noqa: E402
from django.urls import path, re_path  # noqa: E402

from grading.budget_socket import BudgetConsumer  # noqa: E402
from grading.consumers import CourseConsumer  # noqa: E402
from grading.operations.handler import PooledHandler  # noqa: E402
from grading.operations.limits import limit_body  # noqa: E402

sockets: list[Any] = [
    path("ws/courses/<int:pk>", CourseConsumer.as_asgi()),
    path("ws/budgets/<int:pk>", BudgetConsumer.as_asgi()),
    re_path("", WebsocketDenier.as_asgi()),
]
routed = import_string(settings.SOCKET_MIDDLEWARE)(URLRouter(sockets))
application = ProtocolTypeRouter(
    {"http": limit_body(PooledHandler()), "websocket": AuthMiddlewareStack(routed)}
)
