"""Reads the parts of an HTTP request: its path, its body, and the fields in them."""

import asyncio
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qs, unquote

from pydantic_core import from_json
from starlette.types import Receive

from search_failover_hosts.server.errors import ApiError, ErrorCode

BODY_TIMEOUT_S = 10
_MOST_FIELDS = 200


def split_path(raw_path: bytes) -> tuple[str | None, str]:
    """The token of a `/t/TOKEN` prefix, and the rest. Clients double slashes, and end with one, at whim."""
    parts = [unquote(part) for part in raw_path.decode("latin-1").split("/") if part]
    token, rest = (parts[1], parts[2:]) if len(parts) > 1 and parts[0] == "t" else (None, parts)
    return token, "/" + "/".join(rest)


async def read_body(receive: Receive, headers: Mapping[str, str], most_bytes: int) -> bytes:
    body, more = bytearray(), True
    announced = int(headers.get("content-length", 0))
    try:
        async with asyncio.timeout(BODY_TIMEOUT_S):
            while more and max(announced, len(body)) <= most_bytes:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise TimeoutError
                body += message["body"]
                more = message.get("more_body", False)
    except TimeoutError:
        raise ApiError(
            ErrorCode.SLOW_BODY, "The request's body did not arrive.", {"Connection": "close"}
        ) from None
    if max(announced, len(body)) > most_bytes:
        raise ApiError(ErrorCode.TOO_LARGE, f"The request's body is larger than {most_bytes:,} bytes.")
    return bytes(body)


def read_fields(query_string: bytes, body: bytes, content_type: str) -> dict[str, Any]:
    """The fields of the query string and of a JSON or form body, without the empty ones."""
    fields = _form(query_string) if query_string else {}
    # `curl -d` calls JSON a form.
    if "x-www-form-urlencoded" in content_type and not body.lstrip().startswith(b"{"):
        fields |= _form(body)
    elif body.strip():
        fields |= _json_object(body)
    return {name: value for name, value in fields.items() if value not in (None, "", [])}


def _form(encoded: bytes) -> dict[str, Any]:
    try:
        fields = parse_qs(encoded.decode(errors="replace"), max_num_fields=_MOST_FIELDS)
    except ValueError:
        raise ApiError(
            ErrorCode.INVALID_REQUEST, f"The request has more than {_MOST_FIELDS} fields."
        ) from None
    return {name: values if len(values) > 1 else values[0] for name, values in fields.items()}


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        fields = from_json(body, cache_strings=False)
    except ValueError as error:
        raise ApiError(ErrorCode.INVALID_REQUEST, f"The body is not valid JSON: {error}.") from None
    if not isinstance(fields, dict):
        raise ApiError(ErrorCode.INVALID_REQUEST, "The body must be a JSON object.")
    return fields
