"""Helpers for engines that talk HTTP: they read JSON, errors, waits and caching headers."""

import asyncio
import json
import math
import re
from collections.abc import Awaitable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any

from search_failover.models.errors import (
    AuthFailure,
    EngineError,
    PageBlocked,
    PageError,
    PageNotFound,
    QuotaExhausted,
    RateLimited,
    RequestError,
    ServerError,
)
from search_failover.models.values import Caching, SearchRequest

if TYPE_CHECKING:
    import httpx

    from search_failover.plugin.engine import Context

_MOST_REDIRECTS = 10
_USUAL_MEANING: dict[int, type[EngineError]] = {
    400: RequestError,
    401: AuthFailure,
    402: QuotaExhausted,
    413: RequestError,
    414: RequestError,
    422: RequestError,
    429: RateLimited,
}

_REASON_PATHS = (("error",), ("message",), ("error", "message"), ("detail", "error"))
_DAY_S = 86400
_LONGEST_RATE_WAIT_S = 600
# We keep to published limits, so a 429 means an unpublished one, which is unlikely to pass quickly.
UNKNOWN_LIMIT_S = 600

_DIRECTIVE = re.compile(r'([\w-]+)\s*(?:=\s*"?([^\s,"]*))?')
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_TEMPORARY = (302, 303, 307)


def json_body(response: "httpx.Response") -> dict[str, Any]:
    """The reply's JSON object. A broken success is a `ServerError`; a broken error body is `{}`."""
    try:
        body = json.loads(response.content)
    except (ValueError, RecursionError):
        body = None
    if isinstance(body, dict):
        return body
    if response.is_success:
        raise ServerError("invalid_json")
    return {}


def dig(value: Any, *path: str) -> Any:
    """The value at `path` in nested objects, or None if a step is missing or not an object."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def objects(items: Any) -> list[dict[str, Any]]:
    """`items` as a list of objects. A stray item becomes `{}`, so that the others are still read."""
    if not isinstance(items, list):
        raise ServerError("invalid_response")
    return [item if isinstance(item, dict) else {} for item in items]


def joined(passages: Any) -> str | None:
    """A list of a page's passages as one snippet."""
    if not isinstance(passages, list):
        return None
    return " … ".join(passage for passage in passages if isinstance(passage, str) and passage.strip())


def seconds(value: Any) -> float | None:
    """A wait that a provider named, in seconds; or None if it is negative, infinite or not a number."""
    try:
        wait = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return wait if 0 <= wait < math.inf else None


def http_error(
    response: "httpx.Response",
    message: Any = None,
    kind: type[EngineError] | None = None,
    *,
    retry_after: float | None = None,
    cooldown: float | None = None,
) -> EngineError:
    """The error for a failed reply: of class `kind`, or else of the status's usual meaning."""
    kind = kind or _USUAL_MEANING.get(response.status_code, ServerError)
    said = f" {message}" if isinstance(message, str | int) and message else ""
    if retry_after is None:
        retry_after = _retry_after(response.headers)
    error = kind(f"http_{response.status_code}{said}", retry_after=retry_after, cooldown=cooldown)
    error.status = response.status_code
    return error


def page_error(status: Any, detail: str = "") -> PageError:
    """The error for a page whose own site answered `status`, which may be unknown."""
    detail = detail or f"the site answered {status}"
    kind = (
        PageNotFound if status in (404, 410) else PageBlocked if status in (401, 403, 429, 451) else PageError
    )
    error = kind(detail)
    error.status = status
    return error


def site_operators(request: SearchRequest) -> str:
    """The request's domain filters as `site:` operators."""
    included = " OR ".join(f"site:{domain}" for domain in request.include_domains)
    return " ".join([included, *(f"-site:{domain}" for domain in request.exclude_domains)]).strip()


def present(**fields: Any) -> dict[str, Any]:
    """The fields that have a value: those that are None, `""` or an empty list are left out."""
    return {name: value for name, value in fields.items() if value not in (None, "", (), [])}


async def together(*steps: Awaitable[Any]) -> list[Any]:
    """Run the steps concurrently. Returns their results, or raises the first error once all have ended."""
    # Unlike a plain `gather`, this leaves nothing running after a failure.
    results = await asyncio.gather(*steps, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results


async def get_within(context: "Context[Any]", url: str, *sites: str) -> "httpx.Response":
    """GET `url`, following redirects only to `sites` and their subdomains, and always over HTTPS.

    Any other redirect is returned, as is the last of a loop. Each request goes under the user's `base_url`.
    """
    import httpx

    address = httpx.URL(url)
    for _ in range(1 + _MOST_REDIRECTS):
        sent = httpx.URL(context.url(str(address))).copy_with(query=address.query or None)
        response = await context.http.get(sent)
        if not response.has_redirect_location:
            break
        address = address.join(response.headers["location"])
        if address.port or not any(f".{address.host}".endswith(f".{site}") for site in sites):
            break
        address = address.copy_with(scheme="https")
    return response


def _retry_after(headers: "httpx.Headers") -> float | None:
    value = headers.get("retry-after", "")
    if (wait := seconds(value)) is not None:
        return wait
    try:
        # The reply's own date makes the wait independent of this machine's clock.
        sent = parsedate_to_datetime(headers["date"]) if "date" in headers else datetime.now(UTC)
        return max(0, (parsedate_to_datetime(value) - sent).total_seconds())
    except (ValueError, TypeError, OverflowError):
        return None


def keyless_error(response: "httpx.Response", retry_after: float | None = None) -> EngineError:
    """The error for a failed reply to a request with no key. Its text is left out, being an advert."""
    if response.status_code in (401, 403):
        return http_error(response, kind=AuthFailure)
    error = http_error(response, retry_after=retry_after)
    if not isinstance(error, RateLimited):
        return error
    is_allowance = (error.retry_after or 0) > _LONGEST_RATE_WAIT_S
    kind = QuotaExhausted if is_allowance else RateLimited
    return http_error(response, kind=kind, retry_after=retry_after, cooldown=UNKNOWN_LIMIT_S)


def usage_body(response: "httpx.Response", bad_key: int = 401) -> dict[str, Any]:
    """The JSON object of a usage look-up. Only the status `bad_key`, with a JSON body, rejects the key.

    A firewall's page, or a key that may search but not see its bill, must not disable the account.
    """
    body, status = json_body(response), response.status_code
    if response.is_success:
        return body
    if status == bad_key and body:
        raise http_error(response, kind=AuthFailure)
    if status in (401, 403):  # Their messages may repeat a part of the key.
        raise http_error(response, kind=RequestError)
    reasons = (dig(body, *path) for path in _REASON_PATHS)
    raise http_error(response, next((it for it in reasons if isinstance(it, str)), None))


def until_midnight(now: datetime, utc_offset_hours: float = 0) -> float:
    """Seconds until a daily allowance renews."""
    return _DAY_S - (now.timestamp() + utc_offset_hours * 3600) % _DAY_S


def caching_of(response: "httpx.Response") -> Caching:
    """How the page may be cached: the strictest of its own headers and those of temporary redirects."""
    temporary = [hop for hop in response.history if hop.status_code in _TEMPORARY]
    said = [_directives(hop.headers) for hop in (*temporary, response)]
    names = {name for directives in said for name in directives}
    lifetimes = [_lifetime(hop.headers, it) for hop, it in zip((*temporary, response), said, strict=True)]
    # A captive portal or a login sends every address to its own page, and need not say for how long.
    diverted = any(_site(hop.url.host) != _site(response.url.host) for hop in temporary)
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
