"""Keeps other sites' pages, and callers without the token, away from our HTTP servers."""

import hmac
import ipaddress
from collections.abc import Collection, Mapping

from starlette.datastructures import Headers, QueryParams
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

MAX_REQUEST_BYTES = 1_000_000
_WRONG_HOST = (
    "The Host header must be localhost or a loopback address. To reach the API from a container or another "
    "machine, run `search-failover tokens add NAME` and start the server with `--http --host 0.0.0.0`."
)


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host.lower() == "localhost"
    # To a browser ::ffff:127.0.0.1 is not loopback, so it would not say which site sent a request there.
    return address.is_loopback and not getattr(address, "ipv4_mapped", None)


def why_foreign(
    headers: Mapping[str, str],
    *,
    loopback: bool = True,
    any_local_origin: bool = False,
    tokenless: bool = False,
) -> str | None:
    """Why a request is taken for one that another site's page sent, if it is.

    `loopback` says that the server is bound there, so any other Host is a name rebound to this machine.
    An Origin must be the server's own or, with `any_local_origin`, another one on loopback.
    A `tokenless` server must also keep out links and images, which send no Origin.
    """
    host = headers.get("host", "")
    if loopback and not _names_loopback(host):
        return _WRONG_HOST
    if "origin" in headers:
        authority = headers["origin"].partition("://")[2]
        own = bool(authority) and authority.lower() == host.lower()
        if not (own or (any_local_origin and _names_loopback(authority))):
            return "Requests from this Origin are not accepted."
    elif tokenless and _sent_by_a_page(headers):
        return "A web page may not use a server that has no token. Run `search-failover tokens add NAME`."
    return None


def _sent_by_a_page(headers: Mapping[str, str]) -> bool:
    # Chromium gives a page's speculative prefetch no site, as if the user had typed the address.
    return headers.get("sec-fetch-site", "none") not in ("none", "same-origin") or "sec-purpose" in headers


def token_in_query(query_string: bytes) -> str:
    # A base64 token is often pasted unescaped, and its plus signs are not spaces.
    return QueryParams(query_string.replace(b"+", b"%2B")).get("token", "")


class WebGuard:
    """Refuses requests to a loopback server that are foreign, that lack the token, or that are too large.

    `open_paths` need no token.
    """

    def __init__(
        self,
        app: ASGIApp,
        *,
        token: str | None = None,
        open_paths: Collection[str] = (),
        max_request_bytes: int = MAX_REQUEST_BYTES,
    ) -> None:
        self._app = RequestBodyLimitMiddleware(app, max_request_bytes)
        self._token = token
        self._open_paths = open_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(scope)
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if why := why_foreign(headers):
            return PlainTextResponse(why, 403)
        if self._token and scope["path"] not in self._open_paths:
            offered = self._offered_token(headers)
            if not hmac.compare_digest(offered.encode(), self._token.encode()):
                advice = "The token is missing or wrong. Send it as: Authorization: Bearer TOKEN"
                return PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})
        return None

    def _offered_token(self, headers: Headers) -> str:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        return token.strip() if scheme.lower() == "bearer" else ""


def _names_loopback(authority: str) -> bool:
    name, _, port = authority.rpartition(":")
    return is_loopback(name if port.isdigit() else authority)
