"""The settings that connecting to an LMS adds or changes."""

from copy import deepcopy
from typing import Any

import environ


def settings(env: environ.Env, base: dict[str, Any]) -> dict[str, Any]:
    middleware = list(base["MIDDLEWARE"])
    middleware.insert(
        middleware.index("django.contrib.sessions.middleware.SessionMiddleware"), "lti.visits.enter"
    )
    middleware.insert(middleware.index("grading.middleware.security_policy") + 1, "lti.visits.sign_in")
    templates = deepcopy(base["TEMPLATES"])
    templates[0]["OPTIONS"]["context_processors"].append("lti.visits.in_templates")
    return {
        "INSTALLED_APPS": [*base["INSTALLED_APPS"], "lti"],
        "MIDDLEWARE": middleware,
        "SOCKET_MIDDLEWARE": "lti.visits.for_sockets",
        "TEMPLATES": templates,
        "ROOT_URLCONF": "lti.urls",
        "JOB_KINDS": {
            **base["JOB_KINDS"],
            "lti-roster": {"queue": "default", "handler": "lti.jobs.roster.sync_roster"},
            "lti-passback": {"queue": "default", "handler": "lti.jobs.passback.send_grades"},
        },
        "TICK_STEPS": [
            *base["TICK_STEPS"],
            "lti.jobs.upkeep.resume_passback",
            "lti.jobs.upkeep.sync_rosters_daily",
            "lti.jobs.upkeep.forget_the_expired",
        ],
        "METRIC_SOURCES": [*base["METRIC_SOURCES"], "lti.outbox.metrics"],
        # Hosts that may be on a private network, or use plain HTTP.
        "LTI_PRIVATE_HOSTS": [
            host.strip().lower() for host in env.list("SECONDMARK_LTI_PRIVATE_HOSTS", default=[])
        ],
        "LTI_TIMEOUT": env.float("SECONDMARK_LTI_TIMEOUT", 15),
    }
