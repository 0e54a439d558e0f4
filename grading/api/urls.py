from django.urls import path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from grading.api import courses, evidence, supervision, uploads

urlpatterns = [
    path("schema", SpectacularAPIView.as_view(), name="api-schema"),
    path("docs", SpectacularSwaggerSplitView.as_view(url_name="api-schema"), name="api-docs"),
    *courses.routes,
    *uploads.routes,
    *supervision.routes,
    *evidence.routes,
]
