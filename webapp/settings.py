"""Settings, all from the environment. With none set, this is the embedded install."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ

from sim_worker.gateway import parse_allowed
from webapp import datadir
from webapp.environment import is_loopback, read_environment

django_stubs_ext.monkeypatch()

_env = read_environment()
_package = Path(__file__).parent
# A wheel installs these under the package; a checkout keeps them beside it.
_assets = _package if (_package / "templates").is_dir() else _package.parent

DATA_DIR = datadir.data_dir()
SECRET_KEY = _env.secret_key or datadir.remembered(datadir.SECRET_KEY_FILE)
SECRET_KEY_FALLBACKS = _env.old_secret_keys
DEBUG = False

# Addresses

_url = _env.url or datadir.remembered(datadir.URL_FILE) or "http://127.0.0.1:8000"
PUBLIC_URL = str(_url).rstrip("/")
_public = urlsplit(PUBLIC_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", _public.hostname, *_env.allowed_hosts]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
# For admins alone: behind a proxy or a tunnel, a server that looks local may still be public.
ALLOW_LOOPBACK_ENDPOINTS = is_loopback(_env.listen_host) and is_loopback(_public.hostname)
ALLOWED_ENDPOINTS = parse_allowed(_env.allowed_endpoints)

if _public.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Probes and nearby workers reach a web process directly, not through the proxy.
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$", r"^(worker|objects)/"]
    SECURE_HSTS_SECONDS = 31_536_000
    # Joining browsers' preload list binds a whole domain for years: that is its owner's choice.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]
    ACCOUNT_DEFAULT_HTTP_PROTOCOL = "https"

# Egoboard's own

LEASE_SECONDS = _env.lease_seconds
SWEEP_SECONDS = min(10.0, LEASE_SECONDS / 3)
SOCKETS_A_MINUTE = _env.sockets_a_minute
ALIVE_FILE = _env.alive_file
ALLOW_SIGN_UP = _env.allow_sign_up
KEEP_FRAMES_DAYS = _env.keep_frames_days
GENERATE_SUITES = _env.generate_suites
SOURCE_URL = str(_env.source_url or "")
# On a laptop the one person is both submitter and reviewer.
SELF_REVIEW_BY_DEFAULT = not _env.database_url

MAX_BODY_BYTES = 16 << 20
LARGE_BODY_BYTES = {
    "/objects/": 64 << 30,
    "/transfers/": 64 << 30,
    "/api/v1/uploads/": 64 << 30,
    "/curate/release/": 2 << 30,
}
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_BODY_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000

# Django

INSTALLED_APPS = [
    "webapp.core",
    "webapp.accounts",
    "webapp.catalog",
    "webapp.runs",
    "webapp.relay",
    "webapp.live",
    "webapp.gallery",
    "webapp.play",
    "webapp.front",
    "webapp.curation",
    "webapp.operations",
    "webapp.leaderboard",
    "webapp.transfers",
    "adjudication",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "webapp.core.middleware.StaticFiles",
    "webapp.core.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    # Closed by default: a public view says so with `login_not_required`.
    "webapp.core.stale_forms.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "webapp.core.outages.OutageMiddleware",
    # Last, because it calls the view.
    "webapp.core.repeats.OnceMiddleware",
]
CSRF_FAILURE_VIEW = "webapp.core.stale_forms.stale_form"

ROOT_URLCONF = "webapp.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False
FORM_RENDERER = "webapp.core.forms.FormRenderer"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "webapp.core.templatetags.figures",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "webapp.accounts.adapter.mail_context",
                "webapp.core.context.addresses",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True

_log_line = "%(asctime)s %(levelname)s %(name)s: %(message)s"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"format": _log_line},
        "json": {"()": "pythonjsonlogger.json.JsonFormatter", "fmt": _log_line},
    },
    "filters": {"secrets": {"()": "webapp.core.logs.WithoutSecrets"}},
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": _env.log_format,
            "filters": ["secrets"],
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "webapp": {"level": _env.log_level}},
}

# Embedded or cluster

DATABASES: dict[str, dict[str, Any]]
if _env.database_url:
    DATABASES = {"default": environ.Env.db_url_config(str(_env.database_url))}
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
    # Under ASGI each request has its own thread, and would open its own connection.
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {
        "min_size": 1,
        "max_size": _env.database_connections,
    }
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / datadir.DATABASE_FILE,
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL;",
                # A transaction that reads first can't wait for the write lock: take it at once.
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
            },
        }
    }

CHANNEL_LAYERS: dict[str, dict[str, Any]]
if _env.redis_url:
    BROKER_URL = str(_env.redis_url)
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.redis.RedisCache",
            "LOCATION": BROKER_URL,
            "OPTIONS": {
                "socket_connect_timeout": 2,
                "socket_timeout": 2,
                "serializer": "webapp.core.cache.DataOnly",
            },
        }
    }
    CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
            "CONFIG": {"hosts": [BROKER_URL]},
        }
    }
else:
    BROKER_URL = f"sqla+sqlite:///{DATA_DIR / datadir.BROKER_FILE}"
    CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}

_objects: dict[str, Any]
if _env.s3_bucket:
    _objects = {
        "BACKEND": "webapp.core.s3.BucketStorage",
        "OPTIONS": {"bucket_name": _env.s3_bucket, "endpoint_url": _env.s3_url},
    }
else:
    _objects = {
        "BACKEND": "webapp.core.storage.FolderStorage",
        "OPTIONS": {"location": DATA_DIR / datadir.OBJECTS_FOLDER},
    }
STORAGES = {
    "default": _objects,
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

# Mail

MAIL_IS_SET_UP = bool(_env.email_url)
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
DEFAULT_FROM_EMAIL = _env.email_from or f"egoboard@{_public.hostname}"
if _env.email_url:
    vars().update(environ.Env.email_url_config(_env.email_url))

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_ADAPTER = "webapp.accounts.adapter.AccountAdapter"
ACCOUNT_FORMS = {"reset_password": "webapp.accounts.forms.ResetPasswordForm"}
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email*", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "optional" if MAIL_IS_SET_UP else "none"
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Egoboard] "

if _env.github_client_id:
    INSTALLED_APPS.append("allauth.socialaccount.providers.github")
    SOCIALACCOUNT_PROVIDERS = {
        "github": {"APP": {"client_id": _env.github_client_id, "secret": _env.github_secret}}
    }

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "webapp.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["webapp.core.parsers.StrictJson"],
    "DEFAULT_PAGINATION_CLASS": "webapp.core.pagination.Pagination",
    "DEFAULT_SCHEMA_CLASS": "webapp.core.schema.AutoSchema",
    "EXCEPTION_HANDLER": "webapp.core.api.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Egoboard",
    "DESCRIPTION": "Public data needs no sign-in. For the rest, send a bearer token.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "/static/icon.svg",
    "OAS_VERSION": "3.1.0",
    "POSTPROCESSING_HOOKS": ["webapp.core.schema.add_error_responses"],
}
