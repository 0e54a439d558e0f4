"""What a supervisor, a load balancer or Prometheus asks."""

from collections.abc import Callable

import redis
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST

from grading.models import Installation
from grading.operations.metrics import exposition


def healthz(request: HttpRequest) -> JsonResponse:
    return _report({"database": Installation.objects.exists})


def readyz(request: HttpRequest) -> JsonResponse:
    probes: dict[str, Callable[[], object]] = {
        "database": _require_migrated,
        "files": lambda: default_storage.exists("probe"),
    }
    return _report(probes if settings.EMBEDDED else probes | {"redis": _ping_redis})


def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    if not constant_time_compare(
        request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"
    ):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(exposition(), content_type=CONTENT_TYPE_LATEST)


def _report(probes: dict[str, Callable[[], object]]) -> JsonResponse:
    states = {}
    for name, probe in probes.items():
        try:
            probe()
            states[name] = "ok"
        except Exception:
            states[name] = "down"
    return JsonResponse(states, status=503 if "down" in states.values() else 200)


def _require_migrated() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise LookupError("Migrations are waiting.")


def _ping_redis() -> None:
    with redis.Redis.from_url(
        settings.REDIS_URL, socket_timeout=1, socket_connect_timeout=1, retry=None
    ) as client:
        client.ping()
