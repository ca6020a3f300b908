from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import django_stubs_ext

from config import environment
from engines.errors import KithError
from engines.files import fingerprint
from engines.llm.profile import parse_traits

django_stubs_ext.monkeypatch()

BASE_DIR = Path(__file__).resolve().parent.parent
env = environment.load(BASE_DIR)
environment.begin_home(env.kith_home)

KITH_HOME = env.kith_home
KITH_IS_DEMO = (KITH_HOME / "invented").exists()
KITH_CACHE = env.kith_cache
KITH_URL = env.kith_url
KITH_LOCAL_MODEL = env.kith_local_model
KITH_EMBEDDING_MODEL = env.kith_embedding_model
KITH_MODEL_CONTEXT = env.kith_model_context
KITH_MODEL_TIMEOUT = env.kith_model_timeout
KITH_MODEL_PROFILE = parse_traits(env.kith_model_profile)
KITH_MODEL_SERVERS = env.kith_model_servers.split(",") if env.kith_model_servers else []
KITH_BACKGROUND_BASE_URL = env.kith_background_base_url
KITH_BACKGROUND_MODEL = env.kith_background_model
KITH_BACKGROUND_API_KEY = env.kith_background_api_key
KITH_BACKGROUND_PROFILE = parse_traits(env.kith_background_profile)
KITH_DAILY_BACKGROUND_CALLS = env.kith_daily_background_calls
KITH_TURNS_PER_MINUTE = env.kith_turns_per_minute
KITH_INTEREST_HALF_LIFE = env.kith_interest_half_life
KITH_SEARXNG_URL = env.kith_searxng_url
KITH_TELEGRAM_TOKEN = env.kith_telegram_token
KITH_TELEGRAM_URL = env.kith_telegram_url
OPENAI_BASE_URL = env.openai_base_url
OPENAI_API_KEY = env.openai_api_key
OPENAI_MODEL = env.openai_model
UCM_ENABLED = env.ucm_enabled
UCM_EXTRACTOR_LLM_PROMPT = env.ucm_extractor_llm_prompt

DEBUG = env.kith_debug
SECRET_KEY = env.kith_secret_key or environment.secret_key(KITH_HOME)

KITH_APPS = [
    "ops",
    "channels",
    "chat",
    "archive",
    "curiosity",
    "reminders",
    "ucm",
    "interests",
    "abm",
    "documents",
    "core",
]
INSTALLED_APPS = [
    *KITH_APPS,
    "core.admin_config.KithAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "django_q",
    "ninja",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "core.access.middleware.PageMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
]
ROOT_URLCONF = "config.urls"
WSGI_APPLICATION = "config.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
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

try:
    database: dict[str, Any] = (
        {**dj_database_url.parse(env.database_url)} if env.database_url else {"ENGINE": "core.db", "NAME": "postgres"}
    )
except ValueError:
    raise KithError("DATABASE_URL is malformed: special characters in it must be percent-encoded.") from None
database.setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
DATABASES = {"default": database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

Q_CLUSTER = {
    "name": "kith",
    "orm": "default",
    "workers": 3,  # One more than `core.background.lanes` lets wait on the model.
    "poll": 0.5,
    "timeout": 1800,
    # `retry` is a lease that starts when a task is fetched, not when it runs.
    "queue_limit": 1,
    "retry": 4 * 1800,
    "max_attempts": 1,
    "ack_failures": True,
    "catch_up": False,
    "save_limit": -1,
    "log_level": "WARNING",
}

AUTH_USER_MODEL = "core.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
PASSWORD_RESET_TIMEOUT = 30 * 60  # Only the codes that link a Telegram chat use it.
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "chat:home"
LOGOUT_REDIRECT_URL = "login"
# Cookies ignore ports, so homes that run side by side would sign each other out.
SESSION_COOKIE_NAME = f"kith_{fingerprint(SECRET_KEY)}"

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.kith_allowed_hosts.replace(",", " ").split()]
if KITH_URL:
    ALLOWED_HOSTS.append(urlsplit(KITH_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [KITH_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = KITH_URL.startswith("https://")
if SESSION_COOKIE_SECURE:
    SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = ["^api/health$"]
    SECURE_HSTS_SECONDS = 365 * 86400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
DATA_UPLOAD_MAX_MEMORY_SIZE = 20_000_000

LANGUAGE_CODE, TIME_ZONE = "en-gb", "UTC"
FORMAT_MODULE_PATH = "config.formats"
STATIC_URL = "static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
WHITENOISE_USE_FINDERS = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "logging.Formatter" if DEBUG else "config.logs.DiscreetFormatter",
            "format": "{asctime} {levelname} {name}: {message}",
            "style": "{",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # A refused request is logged with its path, which may be a sign-in link.
        "django.request": {"level": "ERROR"},
        "django.security.csrf": {"level": "ERROR"},
        # These would log a channel's address or token. Its failures are kept with the channel.
        "apprise": {"level": "CRITICAL"},
        "telegram": {"level": "CRITICAL"},
    },
}
# Not in a cookie, since a message may show a token or a sign-in link.
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
