"""The steps that most engines share in building a request and reading a reply."""

import asyncio
import json
import math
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
from search_failover.models.values import SearchRequest

if TYPE_CHECKING:
    import httpx

_USUAL_MEANING: dict[int, type[EngineError]] = {
    400: RequestError,
    401: AuthFailure,
    402: QuotaExhausted,
    413: RequestError,
    414: RequestError,
    422: RequestError,
    429: RateLimited,
}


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
    """`items` as a list of objects. A stray item becomes `{}`, so that it spoils only itself."""
    if not isinstance(items, list):
        raise ServerError("invalid_response")
    return [item if isinstance(item, dict) else {} for item in items]


def joined(passages: Any) -> str | None:
    """A list of a page's passages as one snippet."""
    if not isinstance(passages, list):
        return None
    return " … ".join(passage for passage in passages if isinstance(passage, str) and passage.strip())


def seconds(value: Any) -> float | None:
    """A wait that a provider named, unless it is negative, endless or junk."""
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
    """The results of steps taken side by side, or the error of the first of them that failed."""
    # Unlike a plain `gather`, this leaves nothing running after a failure.
    results = await asyncio.gather(*steps, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results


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
