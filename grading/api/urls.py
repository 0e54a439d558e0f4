from django.urls import path
from django.views.decorators.cache import cache_page
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from grading.api import (
    assignments,
    courses,
    criteria,
    departments,
    evidence,
    people,
    plans,
    progress,
    release,
    reviewers,
    students,
    supervision,
    uploads,
)

AREAS = (courses, people, assignments, uploads, students, progress, supervision, evidence, release, reviewers)
PLANNING = (plans, departments)

urlpatterns = [
    path("schema", cache_page(3600)(SpectacularAPIView.as_view()), name="api-schema"),
    path("docs", SpectacularSwaggerSplitView.as_view(url_name="api-schema"), name="api-docs"),
    *(route for area in (*AREAS, criteria, *PLANNING) for route in area.routes),
]
