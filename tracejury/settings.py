"""Django's settings. All that a user can change comes from the environment: see docs/deploying.md."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from tracejury.home import home, secret_key

HOME = home()
PACKAGE = Path(__file__).resolve().parent
# A wheel carries these folders inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

SECRET_KEY = os.environ.get("TRACEJURY_SECRET_KEY") or secret_key()
PUBLIC_URL = os.environ.get("TRACEJURY_PUBLIC_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if public_host := urlsplit(PUBLIC_URL).hostname:
    ALLOWED_HOSTS.append(f"[{public_host}]" if ":" in public_host else public_host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_HSTS_SECONDS = 30 * 24 * 3600  # under a year, so that no one can enrol the domain in browsers' lists
# Cookies ignore ports, so Django's usual names would clash with any other app on localhost.
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "tracejury_session", "tracejury_csrf"
CSRF_FAILURE_VIEW = "reviewer.web.csrf.failure"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "drf_spectacular",
    "rest_framework",
    "ingest",
    "scoring",
    "reviewer",
    "tracejury",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "reviewer.operations.metrics.MeasureRequests",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "reviewer.web.once.SubmitOnce",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "reviewer.web.middleware.ContentSecurityPolicy",
    "reviewer.web.middleware.SignInRequired",
    "reviewer.web.middleware.ShowRefusals",
]
ROOT_URLCONF = "tracejury.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "reviewer.templatetags.loops",
                "reviewer.templatetags.ui",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "reviewer.web.forms.Renderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # no collectstatic step
TIME_ZONE = "UTC"
USE_I18N = False

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, Any]
if os.environ.get("DATABASE_URL"):
    DATABASES = {"default": dj_database_url.config(conn_max_age=600, conn_health_checks=True)}
    if DATABASES["default"]["ENGINE"] == "django.db.backends.postgresql":
        DATABASES["default"]["ENGINE"] = "tracejury.postgresql"
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": HOME / "tracejury.sqlite3",
            "CONN_MAX_AGE": None,
            # A deferred transaction that later writes fails at once instead of waiting its turn.
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
            },
        }
    }

MEDIA_ROOT = HOME / "files"
if bucket := os.environ.get("TRACEJURY_S3_BUCKET"):
    # Without a memory limit, a download is held in memory whole.
    _files = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": {"bucket_name": bucket, "max_memory_size": 2**24}}
elif os.environ.get("DATABASE_URL"):
    _files = {"BACKEND": "reviewer.operations.storage.DatabaseStorage"}
else:
    _files = {"BACKEND": "reviewer.operations.storage.DurableStorage"}
STORAGES = {"default": _files, "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}}

_webhook_hosts = os.environ.get("TRACEJURY_WEBHOOK_HOSTS", "").lower().replace(",", " ").split()
WEBHOOK_HOSTS = [host.strip("[]") for host in _webhook_hosts]

API_CALLS_PER_MINUTE = int(os.environ.get("TRACEJURY_API_CALLS_PER_MINUTE", 30_000))
CACHES: dict[str, Any] = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
# Apart, so that other entries never push a count out.
CACHES["rates"] = CACHES["default"] | {"LOCATION": "rates", "OPTIONS": {"MAX_ENTRIES": 100_000}}

LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "home"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["reviewer.accounts.tokens.TokenAuthentication"],
    "DEFAULT_PARSER_CLASSES": [
        "reviewer.web.parsing.ShallowJson",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_THROTTLE_CLASSES": ["reviewer.accounts.rates.TokenThrottle"],
    "EXCEPTION_HANDLER": "reviewer.web.errors.api_exception_handler",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    # Traces hold lone surrogates and NaN.
    "UNICODE_JSON": False,
    "STRICT_JSON": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "tracejury",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_AUTHENTICATION": [],
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "TriageState": "reviewer.models.triage.State.values",
        "UploadState": "ingest.models.Upload.STATES",
    },
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "tracejury.logs.JsonLines"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {name: {"level": "ERROR"} for name in ("django.request", "kombu.connection", "waitress.queue")}
    | {name: {"level": os.environ.get("TRACEJURY_LOG_LEVEL", "WARNING").upper()} for name in ("ingest", "reviewer")},
}

CELERY_BROKER_URL = os.environ.get("CELERY_BROKER_URL") or "filesystem://"
if CELERY_BROKER_URL == "filesystem://":
    QUEUE_FOLDER = HOME / "queue"
    QUEUE_FOLDER.mkdir(exist_ok=True)
    CELERY_BROKER_TRANSPORT = "tracejury.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(QUEUE_FOLDER),
        "data_folder_out": str(QUEUE_FOLDER),
        "control_folder": str(HOME / "queue-control"),
        "polling_interval": 0.05,
    }
else:
    # A request that wakes a worker must not wait for a broker that is down.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2}
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "default"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
