"""Reads the ways in which a provider turns an account away, where the status alone would mislead."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

from search_failover.models.errors import AuthFailure, EngineError, QuotaExhausted, RateLimited, RequestError
from search_failover.plugin.wire import dig, http_error, json_body

if TYPE_CHECKING:
    import httpx

_REASON_PATHS = (("error",), ("message",), ("error", "message"), ("detail", "error"))
_DAY_S = 86400
_LONGEST_RATE_WAIT_S = 600
# We keep to the limits that are published, so one that is met all the same is unlikely to pass in a moment.
UNKNOWN_LIMIT_S = 600


def keyless_error(response: "httpx.Response", retry_after: float | None = None) -> EngineError:
    """The error for a failed reply to a request with no key. Its text, a call to sign up, is left out."""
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

    A firewall's page, or a key that may search but not see its bill, must not take the account out.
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
