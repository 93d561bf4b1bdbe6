"""Production settings. What may be changed is read from the environment; docs/configuration.md lists it."""

import os
import zoneinfo
from datetime import timedelta
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from evalsite import home
from evalsite.config import addresses, backends
from evaluations.core import bounds, limits
from evaluations.core.errors import Refusal
from evaluations.services import allowed_origins


def _listed(name: str) -> list[str]:
    return [part.strip() for part in os.environ.get(name, "").split(",") if part.strip()]


def _whole(name: str, default: int, most: int) -> int:
    value = os.environ.get(name, "").strip() or str(default)
    if not (value.isdecimal() and len(value) < 12 and 1 <= int(value) <= most):
        raise ImproperlyConfigured(f"{name} must be a whole number from 1 to {most:,}, not {value!r}.")
    return int(value)


HOME = home.path()
# A wheel carries templates/ and static/ inside this package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = False
SECRET_KEY = os.environ.get("EVALSITE_SECRET_KEY") or home.secret()
PUBLIC_URL = addresses.public_url()
NAMED_HOSTS = [*_listed("EVALSITE_ALLOWED_HOSTS"), *addresses.hosts_of(PUBLIC_URL)]
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *NAMED_HOSTS]

IS_HTTPS = PUBLIC_URL.lower().startswith("https:")
TRUSTED_PROXY = addresses.trusted_proxy() or ("127.0.0.1" if IS_HTTPS else None)
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL.lower()] if PUBLIC_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = IS_HTTPS
SECURE_SSL_HOST = PUBLIC_URL.partition("://")[2] if IS_HTTPS else None
SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
SECURE_HSTS_SECONDS = _whole("EVALSITE_HSTS_SECONDS", 365 * 86400, 10**9) if IS_HTTPS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = IS_HTTPS

INSTALLED_APPS = [
    "evalsite",
    "evaluations",
    "dashboards",
    "axes",
    "django_htmx",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "evalsite.middleware.content_security_policy",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "evalsite.runtime.outages.middleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "evalsite.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "evalsite.urls"
WSGI_APPLICATION = "evalsite.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "dashboards.views.common.permissions",
            ],
            "builtins": [
                "dashboards.templatetags.display",
                "dashboards.templatetags.figures",
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
            ],
        },
    }
]

# Another program's DATABASE_URL may be in the environment, so a fault stops only the commands that store.
SERVICE_FAULT = ""
try:
    DATABASES = {"default": backends.database(HOME)}
    CELERY_BROKER_URL = backends.broker()
except ImproperlyConfigured as error:
    SERVICE_FAULT = str(error)
    DATABASES, CELERY_BROKER_URL = {"default": {}}, backends.IN_MEMORY
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STORAGES = {
    "default": backends.storage(),
    "staticfiles": {"BACKEND": "whitenoise.storage.CompressedManifestStaticFilesStorage"},
}
# It holds only the API's counts of requests.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.filebased.FileBasedCache", "LOCATION": HOME / "cache"}}
MEDIA_ROOT = HOME / "files"
STATIC_URL = "/static/"
STATIC_ROOT = HOME / "static"
STATICFILES_DIRS = [_ASSETS / "static"]
STATICFILES_FINDERS = [
    "django.contrib.staticfiles.finders.FileSystemFinder",
    "evalsite.config.static_files.LibraryFinder",
]
WHITENOISE_KEEP_ONLY_HASHED_FILES = True

LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
# Cookies ignore ports, so Django's usual names would clash with other apps on localhost.
SESSION_COOKIE_NAME = "evalsite_session"
CSRF_COOKIE_NAME = "evalsite_csrf"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
PASSWORD_RESET_TIMEOUT = 86400
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]  # Together, so that nobody can lock out another.
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_RETRY_AFTER_HEADER = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_USERNAME_CALLABLE = "evalsite.accounts.sign_in.attempted_name"
AXES_VERBOSE = False

_MAIL = addresses.mail_server()
SENDS_EMAIL = bool(_MAIL)
vars().update(_MAIL)
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = os.environ.get("EVALSITE_EMAIL_FROM") or f"evalsite@{next(iter(NAMED_HOSTS), 'localhost')}"

DATA_UPLOAD_MAX_MEMORY_SIZE = 24 * limits.MIB  # Room for a pasted report.
DATA_UPLOAD_MAX_NUMBER_FILES = 500  # Only without JavaScript, which sends any number of files as one.

USE_TZ = True
USE_I18N = False
TIME_ZONE = os.environ.get("EVALSITE_TIME_ZONE") or "UTC"

HAS_BROKER = CELERY_BROKER_URL != backends.IN_MEMORY
# Without these, Celery would use the environment's URL as it was typed, and so check no certificate.
CELERY_BROKER_READ_URL = CELERY_BROKER_WRITE_URL = CELERY_BROKER_URL
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"socket_connect_timeout": 5, "socket_timeout": 10, "socket_keepalive": True, "max_retries": 0}
    if HAS_BROKER
    else {"polling_interval": 0.05}
)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # Jobs are not affected; this quiets a warning.
CELERY_TASK_DEFAULT_QUEUE = "evalsite"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
JOB_APP = "evalsite.celery.app"
JOB_LEASE_SECONDS = _whole("EVALSITE_JOB_LEASE_SECONDS", 30, 3600)
JOB_MAX_TRIES = _whole("EVALSITE_JOB_MAX_TRIES", 5, 100)

RULES_ON_INGEST = os.environ.get("EVALSITE_RULES_ON_INGEST", "").strip().lower() not in ("0", "no", "off", "false")
SIMILARITY = os.environ.get("EVALSITE_SIMILARITY", "").strip().lower()
MINILM_FOLDER = Path(os.environ.get("EVALSITE_MINILM_FOLDER") or HOME / "minilm")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}

if SIMILARITY not in ("", "tfidf"):
    raise ImproperlyConfigured(f"EVALSITE_SIMILARITY must be tfidf or unset, not {SIMILARITY!r}.")
try:
    zoneinfo.ZoneInfo(TIME_ZONE)
except (KeyError, ValueError, OSError) as error:
    raise ImproperlyConfigured(f"EVALSITE_TIME_ZONE must be a zone such as Europe/Oslo, not {TIME_ZONE!r}.") from error
try:
    _ = [limit.value for limit in (*limits.ALL, *bounds.ALL)]
except ValueError as error:
    raise ImproperlyConfigured(str(error)) from error
try:
    ALLOWED_ORIGINS = [allowed_origins.origin_of(url) for url in _listed("EVALSITE_ALLOWED_ORIGINS")]
except Refusal as error:
    raise ImproperlyConfigured(f"EVALSITE_ALLOWED_ORIGINS: {error}") from error

# Outermost, so that the other middleware's refusals under /api/ have the API's shape too.
MIDDLEWARE.insert(0, "dashboards.api.common.errors.one_shape")
