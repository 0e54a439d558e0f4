"""Settings for the service. Embedded and production installations differ here and nowhere else."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
import platformdirs

from grading.settings import lms, offline
from grading.settings.secret import stored_secret

env = environ.Env()

DEMO = env.bool("SECONDMARK_DEMO", False)
DATA_DIR = Path(env.str("SECONDMARK_DATA_DIR", "") or platformdirs.user_data_dir("secondmark")).resolve()
if DEMO:
    DATA_DIR /= "demo"
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

DEBUG = False
SECRET_KEY = env.str("SECONDMARK_SECRET_KEY", "") or stored_secret(DATA_DIR / "secret-key")

PUBLIC_URL = env.str("SECONDMARK_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https://")
IS_PUBLIC = not re.fullmatch(
    r"(.+\.)?localhost|127(\.\d+){3}|::1", urlsplit(PUBLIC_URL).hostname or "localhost"
)
TRUSTED_PROXIES = env.list("SECONDMARK_TRUSTED_PROXIES", default=["127.0.0.1", "::1"])
METRICS_TOKEN = env.str("SECONDMARK_METRICS_TOKEN", "")
METRIC_SOURCES = ["grading.operations.metrics.job_metrics"]
SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = IS_PUBLIC
SECURE_REDIRECT_EXEMPT = ["^(healthz|readyz|metrics)$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if IS_PUBLIC else 0
# Our own policy decides framing for each request, and preloading is for a university to choose for its domain.
SILENCED_SYSTEM_CHECKS = ["security.W002", "security.W021"]

INSTALLED_APPS = [
    "grading",
    *offline.INSTALLED_APPS,
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "grading.operations.logs.log_requests",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "grading.middleware.security_policy",
    "grading.middleware.viewer_time_zone",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "grading.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["grading.templatetags.secondmark", "django.templatetags.static"],
        },
    }
]
FORM_RENDERER = "grading.forms.base.Renderer"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = DATA_DIR / "files"
S3_BUCKET = env.str("SECONDMARK_S3_BUCKET", "")
STORAGES = {
    "default": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": {"bucket_name": S3_BUCKET}}
    if S3_BUCKET
    else {"BACKEND": "grading.operations.storage.DurableStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
USE_I18N = False
TIME_ZONE = "UTC"
FORMAT_MODULE_PATH = "grading.formats"

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url_config(env.str("DATABASE_URL"))
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "secondmark.sqlite3"}
}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["CONN_MAX_AGE"] = None
    # Without IMMEDIATE, two transactions that both read and then write fail instead of queueing.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL",
    }
else:
    # Threads that are idle then hold no connection.
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {"min_size": 1, "max_size": 16, "timeout": 10}

REDIS_URL = env.str("REDIS_URL", "")
EMBEDDED = not REDIS_URL
CELERY_BROKER_URL = REDIS_URL or "memory://localhost"
# Jobs are rows, so they need no acknowledgements. One that failed in an outage would stall its worker for good.
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"polling_interval": 0.05}
    if EMBEDDED
    else {"socket_connect_timeout": 2, "max_retries": 0, "ack_emulation": False}
)
CELERY_TASK_IGNORE_RESULT = True
# A lost message only delays a job until the next tick, so a request never waits for the broker.
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CHANNEL_LAYERS = {
    "default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}
    if EMBEDDED
    else {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [REDIS_URL]}}
}

MAIL_URL = env.str("EMAIL_URL", "")
SENDS_MAIL = bool(MAIL_URL)
if SENDS_MAIL:
    vars().update(env.email_url("EMAIL_URL"))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.str(
    "SECONDMARK_MAIL_FROM", f"Secondmark <secondmark@{ALLOWED_HOSTS[-1] if PUBLIC_URL else 'localhost'}>"
)

AUTH_USER_MODEL = "grading.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = 0.25
# A whole campus can share one address, so only the pair is locked out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "registration/locked.html"
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_USERNAME_CALLABLE = "grading.forms.accounts.attempted_username"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["grading.api.authentication.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "grading.api.pagination.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_THROTTLE_CLASSES": ["rest_framework.throttling.UserRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {"user": env.str("SECONDMARK_API_RATE", "3000/minute")},
    "NUM_PROXIES": 0,
    "EXCEPTION_HANDLER": "grading.api.errors.explain",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Secondmark",
    "DESCRIPTION": "Make a token on your account page and send it as `Authorization: Token KEY`.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": "/api",
    "ENUM_NAME_OVERRIDES": {
        "GradeKind": "grading.models.GradeKind",
        "ReviewState": "grading.models.ReviewState",
        "JobState": "grading.models.JobState",
    },
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "grading.operations.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "grading": {"level": "INFO" if IS_PUBLIC else "WARNING"},
        "django.request": {"level": "ERROR"},
        "axes": {"level": "ERROR"},
    },
}

JOB_KINDS = {
    "fit": {"queue": "fits", "handler": "grading.jobs.fitting.fit_course"},
    "evidence": {"queue": "analyses", "handler": "grading.jobs.evidence.gather_evidence"},
    "criteria": {"queue": "analyses", "handler": "grading.jobs.criteria.diagnose_criteria"},
    "metagrade": {"queue": "default", "handler": "grading.jobs.metagrading.grade_reviewers"},
    "metagrade-preview": {"queue": "analyses", "handler": "grading.jobs.metagrading.preview"},
    "plan": {"queue": "analyses", "handler": "grading.jobs.planning.simulate_plan"},
    "plan-outcome": {"queue": "analyses", "handler": "grading.jobs.planning.measure_outcome"},
    "budget": {
        "queue": "analyses",
        "handler": "grading.jobs.planning.split_budget",
        "announce": "grading.actions.budgets.announce",
    },
    "allocate": {"queue": "default", "handler": "grading.jobs.allocating.allocate_assignment"},
    "mail": {"queue": "default", "handler": "grading.jobs.mailing.send_mail"},
}
TICK_STEPS = [
    "grading.jobs.runner.revive",
    "grading.actions.phases.advance_all",
    "grading.jobs.mailing.retry_mail",
    "grading.actions.uploads.forget_old_uploads",
]

LTI_PRIVATE_HOSTS: list[str]
LTI_TIMEOUT: float
SOCKET_MIDDLEWARE: str
vars().update(lms.settings(env, vars()))
