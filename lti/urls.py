"""The whole site: our addresses, then the service's."""

from django.urls import include, path

from lti import api
from lti.views import admin, launch, registering, staff

pages = [
    # For platforms
    path("login", launch.login, name="lti-login"),
    path("login/<slug:slug>", launch.login),
    path("launch", launch.launch, name="lti-launch"),
    path("confirm", launch.confirm, name="lti-confirm"),
    path("window", launch.window, name="lti-window"),
    path("choose", launch.choose, name="lti-choose"),
    path("jwks", registering.key_set, name="lti-jwks"),
    path("canvas.json", registering.canvas_json, name="lti-canvas-json"),
    path("register/<slug:token>", registering.register, name="lti-register"),
    # For the site's administrators
    path("platforms", admin.platforms, name="lti-platforms"),
    path("platforms/new", admin.add, name="lti-registration-add"),
    path("platforms/<int:pk>", admin.edit, name="lti-registration"),
    path("invitations", admin.invite, name="lti-invite"),
    path("invitations/<int:pk>/withdraw", admin.withdraw, name="lti-withdraw"),
    path("deployments/<int:pk>", admin.place, name="lti-deployment"),
    path("keys/rotate", admin.rotate, name="lti-rotate"),
    # For a course's staff
    path("courses/<int:pk>", staff.connection, name="lti-course"),
    path("courses/<int:pk>/sync", staff.sync, name="lti-sync"),
    path("courses/<int:pk>/new-term", staff.new_term, name="lti-new-term"),
    path("assignments/<int:pk>/grades", staff.grades, name="lti-grades"),
    path("assignments/<int:pk>/retry", staff.retry_all, name="lti-retry-all"),
    path("deliveries/<int:pk>/retry", staff.retry, name="lti-retry"),
    path("deliveries/<int:pk>/overwrite", staff.settle, {"overwrite": True}, name="lti-overwrite"),
    path("deliveries/<int:pk>/keep", staff.settle, {"overwrite": False}, name="lti-keep"),
]

urlpatterns = [
    path("lti/", include(pages)),
    path("api/lti/", include(api.routes)),
    path("", include("grading.urls")),
]
