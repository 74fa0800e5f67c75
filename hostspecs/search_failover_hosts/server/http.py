"""Serves MCP over streamable HTTP, beside a health check and metrics."""

import gc
import logging
import os
import sys
from collections.abc import Collection
from contextlib import suppress

import click
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from search_failover import ConfigError, Gateway
from search_failover.hosting import variable, without_controls
from search_failover_hosts.server.endpoint import Endpoint
from search_failover_hosts.server.handlers import Handlers
from search_failover_hosts.server.metrics import Metrics
from search_failover_hosts.web_guard import Listener, WebGuard, is_loopback

log = logging.getLogger(__name__)
TOKEN_VARIABLE = "SEARCH_FAILOVER_HTTP_TOKEN"
MAX_CALLS_VARIABLE = "SEARCH_FAILOVER_HTTP_MAX_CALLS"
DEFAULT_MAX_CALLS = 500
# Longer than any default budget.
DRAIN_S = 60
_OPEN_FILES = 10_240


async def serve_http(host: str, port: int, *, smart: bool | None, without: Collection[str]) -> None:
    token, max_calls, loopback = _read_token(), _read_max_calls(), is_loopback(host)
    if not token and not loopback:
        raise click.UsageError(
            f"Anyone who can reach {host!r} could spend your keys. "
            f"Set {TOKEN_VARIABLE} to a long random secret, or leave out --host."
        )
    _allow_more_open_files()
    listener, metrics = Listener(host, port), Metrics()
    async with Gateway(plugins=[metrics], without=without) as gateway:
        endpoint = Endpoint(Handlers(lambda: gateway, smart=smart).server(), max_calls)
        app = WebGuard(
            _routes(endpoint, gateway, metrics),
            loopback=loopback,
            token=token,
            open_paths=["/healthz"],
            token_in_query=True,
            any_local_origin=True,
        )
        await _warm_up(gateway)
        gc.freeze()
        print(f"Serving MCP at {listener.url}/mcp", file=sys.stderr, flush=True)
        await listener.serve(app, drain_s=DRAIN_S)


def _routes(endpoint: Endpoint, gateway: Gateway, metrics: Metrics) -> Starlette:
    async def health(request: Request) -> Response:
        return PlainTextResponse("ok")

    async def scrape(request: Request) -> Response:
        try:
            # With smart search off, status starts no usage look-ups.
            status = await gateway.status(smart=False)
        except ConfigError:
            status = None
        text = metrics.render(status, in_flight=endpoint.in_flight, refused=endpoint.refused)
        return Response(text, media_type=CONTENT_TYPE_LATEST)

    routes = [Route(path, endpoint, methods=["POST"]) for path in ("/mcp", "/mcp/")]
    routes += [Route("/healthz", health), Route("/metrics", scrape)]
    return Starlette(routes=routes, lifespan=lambda app: endpoint.running())


async def _warm_up(gateway: Gateway) -> None:
    """Load the config and join the store now, while the operator is watching."""
    try:
        await gateway.status(smart=False)
    except ConfigError as error:
        log.error("Calls will fail until the config is mended. %s", without_controls(str(error)))


def _read_token() -> str | None:
    token = variable(os.environ, TOKEN_VARIABLE)
    # Whoever set it meant the server to be guarded.
    if not token and os.environ.get(TOKEN_VARIABLE, "").strip():
        raise click.UsageError(f"{TOKEN_VARIABLE} holds only quotes, or a name that was not expanded.")
    if not (token.isascii() and token.isprintable()):
        raise click.UsageError(f"{TOKEN_VARIABLE} must be one line of ASCII, to fit in a header.")
    return token or None


def _read_max_calls() -> int:
    given = variable(os.environ, MAX_CALLS_VARIABLE) or str(DEFAULT_MAX_CALLS)
    if not given.isdecimal() or not int(given):
        raise click.UsageError(f"{MAX_CALLS_VARIABLE} must be a whole number, 1 or more.")
    return int(given)


def _allow_more_open_files() -> None:
    """Each call holds two sockets or more, and a process often starts with room for 256 or 1024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
