"""What every HTTP server of ours needs: a guard in front of the app, and a quiet way to run it."""

import asyncio
import hmac
import ipaddress
import os
import socket
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager, nullcontext

import click
import uvicorn
from starlette.datastructures import Headers, QueryParams
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

MAX_REQUEST_BYTES = 1_000_000
_BACKLOG = 2048
# Longer than a load balancer's usual minute, so that it is never we who close a connection it is reusing.
_KEEP_ALIVE_S = 75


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
        return "The Host header must be localhost or a loopback address."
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


class Listener:
    """A port that takes connections from now on, and answers them once `serve` runs. 0 picks a free one."""

    def __init__(self, host: str, port: int) -> None:
        host = host.strip("[]")
        family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
        try:
            address = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)[0][4]
            self._socket = socket.create_server(address, family=family, backlog=_BACKLOG)
        except (OSError, UnicodeError) as error:
            why = os.strerror(error.errno) if type(error) is OSError and error.errno else error
            raise click.ClickException(f"Cannot listen on {shown}:{port}: {why}.") from None
        # asyncio sets this only on sockets of its own making; without it, replies stall for 40 ms.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = self._socket.getsockname()[1]
        self.url = f"http://{shown}:{self.port}"

    async def serve(self, app: ASGIApp, *, drain_s: int = 2) -> None:
        """Serve until cancelled. Then give requests in flight `drain_s` to finish, and return normally."""
        server = _Server(
            uvicorn.Config(
                app,
                # An access log would hold any token that is sent in an address.
                access_log=False,
                log_config=None,
                server_header=False,
                proxy_headers=False,
                ws="none",
                lifespan="on",
                backlog=_BACKLOG,
                timeout_keep_alive=_KEEP_ALIVE_S,
                timeout_graceful_shutdown=drain_s,
            )
        )
        serving = asyncio.create_task(server.serve([self._socket]))
        # One stop can arrive twice: from a supervisor, and passed on by a launcher such as uvx.
        while not serving.done():
            try:
                await asyncio.shield(serving)
            except asyncio.CancelledError:
                server.should_exit = True


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """Signals arrive as cancellation. Under uvicorn's handlers, MCP streams would be cut, not drained."""
        return nullcontext()
