"""The host's LOOPSITE_* variables, and the private files in its home."""

import contextlib
import os
import secrets
import tempfile
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import dj_database_url
import platformdirs
from django.core.exceptions import ImproperlyConfigured

DEFAULT_PORT = 8000
POSTGRESQL_OPTIONS = {
    "connect_timeout": 5,
    # A database that has dropped off the network is an error in seconds, and not a hang.
    "keepalives_idle": 10,
    "keepalives_interval": 3,
    "tcp_user_timeout": 15_000,
    # Planning the few statements that every call makes costs more than running them.
    "server_side_binding": True,
    "prepare_threshold": 2,
    "options": (
        # A host that has dropped off may not keep a tenant's lock.
        "-c idle_in_transaction_session_timeout=60s "
        # A plan made while a table was small is kept, and must not read all of it once it is large.
        "-c enable_seqscan=off -c jit=off"
    ),
}
# The only values of these URL options with which every Redis client verifies the certificate.
REDIS_TLS_OPTIONS = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}


def text(name: str, default: str = "") -> str:
    return os.environ.get(f"LOOPSITE_{name}") or default


def choice(name: str, *choices: str) -> str:
    """The variable's value, which defaults to the first choice."""
    value = text(name, choices[0])
    if value not in choices:
        raise ImproperlyConfigured(f"LOOPSITE_{name} is {value!r}. Use {' or '.join(choices)}.")
    return value


def number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal():
        raise ImproperlyConfigured(f"LOOPSITE_{name} is {value!r}. Use a whole number.")
    return int(value)


def folders(name: str) -> list[Path]:
    return [Path(part).expanduser().resolve() for part in text(name).split(os.pathsep) if part]


def networks(name: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(part, strict=False) for part in text(name).replace(",", " ").split()]
    except ValueError as error:
        raise ImproperlyConfigured(
            f"LOOPSITE_{name}: {error}. List ranges such as 10.0.0.0/8, with commas between."
        ) from None


def home() -> Path:
    path = Path(text("HOME") or platformdirs.user_data_dir("loopsite")).expanduser().resolve()
    try:
        path.mkdir(parents=True, exist_ok=True)
        path.chmod(0o700)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot use {path} as the home ({error.strerror}). Set LOOPSITE_HOME to a folder "
            "that this user owns."
        ) from None
    return path


def site_url() -> str:
    url = text("URL").rstrip("/").lower()
    parts = urlsplit(url)
    if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.path):
        raise ImproperlyConfigured(
            f"LOOPSITE_URL is {url!r}. Give a scheme and a host alone: https://loops.example.com"
        )
    # Browsers leave the default port out of an origin, and origins are compared as text.
    return url.removesuffix(":443" if parts.scheme == "https" else ":80")


def secret(home: Path) -> str:
    """The one secret from which all others are derived. It is never in the database."""
    if given := text("SECRET"):
        if len(given) < 32:
            raise ImproperlyConfigured("LOOPSITE_SECRET is too short. Use 32 characters or more.")
        return given
    path = home / "secret"
    if not path.exists():
        # Linking fails if the file is there, so processes that start together agree on one.
        with tempfile.NamedTemporaryFile("w", dir=home) as draft:
            print(secrets.token_urlsafe(48), file=draft, flush=True)
            os.fsync(draft.fileno())
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


def database(home: Path) -> dict[str, Any]:
    url = text("DATABASE_URL")
    if not url:
        return embedded_database(home)
    try:
        config: dict[str, Any] = dict(dj_database_url.parse(url, conn_max_age=None))
    except ValueError:
        config = {}
    if config.get("ENGINE") != "django.db.backends.postgresql" or not config["NAME"]:
        # Without its value, which may hold a password.
        raise ImproperlyConfigured(
            "LOOPSITE_DATABASE_URL is not of the form postgresql://USER:PASSWORD@HOST/DATABASE, "
            "with special characters percent-encoded. Unset it to use SQLite."
        )
    config["OPTIONS"] = POSTGRESQL_OPTIONS | config.get("OPTIONS", {})
    return config


def embedded_database(home: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": home / "loopsite.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # Fewer, larger checkpoints write each busy page to the main file less often.
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA wal_autocheckpoint=4000"
            ),
            # A deferred transaction that later writes fails at once instead of waiting.
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
        },
    }


def redis_url() -> str:
    url = text("REDIS_URL")
    if url and not url.startswith(("redis://", "rediss://")):
        raise ImproperlyConfigured("LOOPSITE_REDIS_URL must start with redis:// or rediss://.")
    for name, value in parse_qsl(urlsplit(url).query, keep_blank_values=True):
        if (expected := REDIS_TLS_OPTIONS.get(name)) and value.lower() != expected:
            raise ImproperlyConfigured(
                f"LOOPSITE_REDIS_URL has {name}={value}, but the server's certificate must be "
                f"verified. Remove the option or set it to {expected}. For a private certificate "
                "authority, add ssl_ca_certs=/path/to/ca.pem."
            )
    return url
