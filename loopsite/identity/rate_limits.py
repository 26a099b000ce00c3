"""Counts calls per minute by key or by address, across processes and without the database."""

import logging
import os
import shutil
import time
from collections.abc import Mapping, MutableMapping
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings

from loopsite.refusals import Refusal

WINDOW_SECONDS = 60
REDIS_TIMEOUT_SECONDS = 0.5
# Asking a dead Redis again on every call would add its timeout to each.
REDIS_REST_SECONDS = 5

logger = logging.getLogger(__name__)


def enforce_key_limit(key_id: UUID, headers: MutableMapping[str, str]) -> None:
    """Counts one call by the key, sets the response's `headers`, and raises 429 over the limit."""
    _enforce_limit(str(key_id), "This key", headers)


def enforce_address_limit(meta: Mapping[str, Any], headers: MutableMapping[str, str]) -> None:
    """The same for a call with no valid key, which is counted by the client's address."""
    address = get_client_address(meta)
    _enforce_limit(address, f"Without a valid key, the address {address}", headers)


def get_client_address(meta: Mapping[str, Any]) -> str:
    """The client's IPv4 address or IPv6 /64 prefix, from a request's `META`."""
    # Each proxy appends its peer. A client can forge every entry before those.
    hops = [*meta.get("HTTP_X_FORWARDED_FOR", "").split(","), meta.get("REMOTE_ADDR", "")]
    for hop in hops[-1 - settings.PROXY_COUNT :]:
        try:
            address = ip_address(hop.strip())
        except ValueError:
            continue
        if isinstance(address, IPv4Address):
            return str(address)
        # One IPv6 subscriber controls a whole /64.
        return str(address.ipv4_mapped or IPv6Address(int(address) >> 64 << 64))
    return "unknown"


def _enforce_limit(counter_id: str, subject: str, headers: MutableMapping[str, str]) -> None:
    limit = settings.RATE_LIMIT
    if not limit:
        return
    now = int(time.time())
    window = now // WINDOW_SECONDS
    reset = (window + 1) * WINDOW_SECONDS
    call_count = _count(window, counter_id)
    headers["X-RateLimit-Limit"] = str(limit)
    headers["X-RateLimit-Remaining"] = str(max(limit - call_count, 0))
    headers["X-RateLimit-Reset"] = str(reset)
    if call_count > limit:
        raise Refusal(
            429,
            "rate_limited",
            f"{subject} has made its {limit} calls for this minute.",
            f"Wait {reset - now} seconds. The administrator sets LOOPSITE_RATE_LIMIT.",
            page="limits",
            retry_after=reset - now,
        )


class RedisCounter:
    def __init__(self, url: str) -> None:
        # Slow to import, and the embedded default never needs it.
        import redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        self.failure = redis.RedisError
        self.resting_until = 0.0
        self.client = redis.Redis.from_url(
            url,
            socket_timeout=REDIS_TIMEOUT_SECONDS,
            socket_connect_timeout=REDIS_TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 0),
        )

    def count(self, window: int, counter_id: str) -> int | None:
        """None while Redis is unavailable."""
        if time.monotonic() < self.resting_until:
            return None
        name = f"{settings.REDIS_KEY_PREFIX}calls:{window}:{counter_id}"
        try:
            calls = self.client.incr(name)
            if calls == 1:
                self.client.expire(name, 2 * WINDOW_SECONDS)
        except self.failure as error:
            logger.warning("Redis is unavailable, so this host counts calls by itself: %s", error)
            self.resting_until = time.monotonic() + REDIS_REST_SECONDS
            return None
        return calls


_redis_counter = cache(RedisCounter)


def _count(window: int, counter_id: str) -> int:
    redis_url = settings.REDIS_URL
    if redis_url and (call_count := _redis_counter(redis_url).count(window, counter_id)):
        return call_count
    try:
        return _count_on_this_host(window, counter_id)
    except OSError as error:
        # A full disk must not stop reads as well.
        logger.warning("Calls cannot be counted: %s", error)
        return 0


def _count_on_this_host(window: int, counter_id: str) -> int:
    """Appends a byte to the counter's file. Appends are atomic, so where it lands is the count."""
    path = f"{settings.HOME}/calls/{window}/{counter_id}"
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT
    try:
        tally = os.open(path, flags, 0o600)
    except FileNotFoundError:
        _open_window(Path(path).parent)
        tally = os.open(path, flags, 0o600)
    try:
        os.write(tally, b".")
        return os.lseek(tally, 0, os.SEEK_CUR)
    finally:
        os.close(tally)


def _open_window(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for other in folder.parent.glob("[0-9]*"):
        if int(other.name) < int(folder.name) - 1:
            shutil.rmtree(other, ignore_errors=True)
