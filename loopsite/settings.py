"""Everything that a host can change is a LOOPSITE_* variable: see docs/configuration.md."""

import hashlib
import os
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
from django.utils.csp import CSP

from loopsite import environment

django_stubs_ext.monkeypatch()

BASE_DIR = Path(__file__).resolve().parent.parent

HOME = environment.home()
SECRET = environment.secret(HOME)
SITE_URL = environment.site_url()
REDIS_URL = environment.redis_url()
REPO_ROOTS = environment.folders("REPO_ROOTS")
SANDBOX = environment.choice("SANDBOX", "bubblewrap", "none")
TOOLCHAINS = environment.folders("TOOLCHAINS")
WEBHOOK_RANGES = environment.networks("WEBHOOK_RANGES")
OPEN_SIGNUP = environment.choice("SIGNUP", "invitation", "open") == "open"
RATE_LIMIT = environment.number("RATE_LIMIT", 1200)
# Loopsite serves only plain HTTP, so an https:// site is behind at least one proxy.
PROXY_COUNT = environment.number("PROXY_COUNT", 1 if SITE_URL.startswith("https:") else 0)
CACHE_MEGABYTES = environment.number("CACHE_MB", 20_000)

INSTALLED_APPS = [
    # First, so that its templates override the admin's in a wheel as they do in a checkout.
    "loopsite",
    "unfold.apps.BasicAppConfig",
    "loopsite.dashboard.apps.DashboardAdminConfig",
    "loopsite.dashboard",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "drf_spectacular_sidecar",
    "loopsite.tenants",
    "loopsite.ledger",
    "loopsite.ledger.webhooks",
    "loopsite.identity",
    "loopsite.discovery",
    "stories",
    "stories.verification",
    "stories.receipts",
    "stories.landing",
    "stories.agenda",
    "stories.transfer",
    "stories.trials",
    "stories.effort",
    "stories.cost",
    "stories.orchestration",
    "catalog",
    "arrays",
    "mcp_server",
]

MIDDLEWARE = [
    "loopsite.host.logs.log_requests",
    "loopsite.host.health.answer_first",
    "django.middleware.security.SecurityMiddleware",
    "loopsite.api.middleware.answer_directly",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "loopsite.identity.throttling.limit_anonymous_pages",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
]
ROOT_URLCONF = "loopsite.urls"
WSGI_APPLICATION = "loopsite.wsgi.application"

DATABASES = {"default": environment.database(HOME)}
TIME_ZONE = "UTC"
USE_I18N = False

SECRET_KEY = hashlib.sha256(f"django:{SECRET}".encode()).hexdigest()
ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname or "localhost", "localhost", "127.0.0.1", "[::1]"]
AUTH_USER_MODEL = "identity.Operator"
AUTHENTICATION_BACKENDS = ["loopsite.identity.sessions.OperatorBackend"]
LOGIN_URL = "/login"
CSRF_FAILURE_VIEW = "loopsite.identity.views.csrf_failure"
# Cookies ignore ports, and developers run other Django sites on localhost.
SESSION_COOKIE_NAME = "loopsite_session"
DATA_UPLOAD_MAX_MEMORY_SIZE = 2 * 2**20
# Enough for the form of a story with the most criteria that it may have.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 4000
# Only this site's own files run, and no text becomes markup.
SECURE_CSP = {
    "default-src": [CSP.NONE],
    **{f"{kind}-src": [CSP.SELF] for kind in ("script", "style", "font", "img", "connect")},
    "form-action": [CSP.SELF],
    "base-uri": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
    "require-trusted-types-for": ["'script'"],
}
if SITE_URL.startswith("https:"):
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
    CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(SITE_URL).netloc

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel holds this folder as loopsite/templates, where APP_DIRS finds it.
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["loopsite.identity.authentication.KeyAuthentication"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "loopsite.api.formats.AlwaysJSON",
    "DEFAULT_PARSER_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": [],
    "DEFAULT_RENDERER_CLASSES": ["loopsite.api.formats.JSONRenderer"],
    "DEFAULT_THROTTLE_CLASSES": ["loopsite.identity.throttling.PublicRouteThrottle"],
    "EXCEPTION_HANDLER": "loopsite.api.errors.handle_exception",
    "UNAUTHENTICATED_USER": None,
}

# Sites with databases of their own can then share one Redis.
REDIS_KEY_PREFIX = f"{Path(DATABASES['default']['NAME']).name}:"

CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
    if REDIS_URL.startswith("rediss:"):
        # With no TLS options, kombu accepts any certificate.
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required"}
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "global_keyprefix": REDIS_KEY_PREFIX,
        "socket_connect_timeout": 1,
        "socket_timeout": 2,
        "socket_keepalive": True,
        "max_retries": 0,
    }
else:
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "loopsite.host.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": str(HOME / "broker"), "polling_interval": 0.05}

LOG_FORMAT = environment.choice("LOG_FORMAT", "auto", "text", "json")
if LOG_FORMAT == "auto":
    LOG_FORMAT = "text" if os.isatty(2) else "json"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "loopsite.host.logs.TextFormatter"},
        "json": {"()": "loopsite.host.logs.JSONFormatter"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "loopsite": {"level": environment.choice("LOG_LEVEL", "warning", "info").upper()},
        # A refusal is an answer, not an incident, and a fault is logged where it becomes one.
        "django.request": {"level": "CRITICAL"},
    },
}
