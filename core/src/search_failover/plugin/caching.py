"""Reads from a site's reply how long, and where, its page may be kept."""

import re
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING

from search_failover.models.values import Caching
from search_failover.plugin.wire import seconds

if TYPE_CHECKING:
    import httpx

_DIRECTIVE = re.compile(r'([\w-]+)\s*(?:=\s*"?([^\s,"]*))?')
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_TEMPORARY = (302, 303, 307)


def caching_of(response: "httpx.Response") -> Caching:
    """What the reply allows, and each temporary redirect on the way to it."""
    detours = [hop for hop in response.history if hop.status_code in _TEMPORARY]
    said = [_directives(hop.headers) for hop in (*detours, response)]
    names = {name for directives in said for name in directives}
    lifetimes = [_lifetime(hop.headers, it) for hop, it in zip((*detours, response), said, strict=True)]
    # A captive portal or a login sends every address to its own page, and need not say for how long.
    diverted = any(_site(hop.url.host) != _site(response.url.host) for hop in detours)
    if diverted or "no-cache" in names:
        lifetimes.append(0)
    validators = () if response.history else _VALIDATORS.items()
    return Caching(
        max_age_s=min((lifetime for lifetime in lifetimes if lifetime is not None), default=None),
        private="private" in names,
        no_store="no-store" in names,
        no_stale=diverted or not names.isdisjoint(("no-cache", "must-revalidate")),
        conditions=tuple(
            (condition, value)
            for header, condition in validators
            if re.fullmatch(r"[ -~]{1,200}", value := response.headers.get(header, ""))
        ),
    )


def _directives(headers: "httpx.Headers") -> dict[str, str]:
    return dict(_DIRECTIVE.findall((headers.get("cache-control") or headers.get("pragma", "")).lower()))


def _lifetime(headers: "httpx.Headers", directives: dict[str, str]) -> float | None:
    if "max-age" in directives:
        return max(0, (seconds(directives["max-age"]) or 0) - (seconds(headers.get("age")) or 0))
    if "expires" not in headers:
        return None
    try:
        expires, sent = (parsedate_to_datetime(headers.get(name, "")) for name in ("expires", "date"))
        return max(0, (expires - sent).total_seconds())
    except (ValueError, TypeError, OverflowError):
        return 0


def _site(host: str) -> str:
    return host.removeprefix("www.")
