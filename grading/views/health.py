"""What a supervisor or load balancer asks."""

from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse

from grading.models import Installation


def healthz(request: HttpRequest) -> JsonResponse:
    try:
        Installation.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok"})
