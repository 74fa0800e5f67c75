"""Starts the HTTP service, unless its settings are wrong or unsafe."""

import gc
import logging
import os
import sys
from collections.abc import Collection
from contextlib import suppress

import click

from search_failover import ConfigError, Gateway
from search_failover.hosting import variable, without_controls
from search_failover_hosts.gateways import open_gateway
from search_failover_hosts.listener import Listener
from search_failover_hosts.server.access import Access
from search_failover_hosts.server.failure_log import FailureLog
from search_failover_hosts.server.metrics import Metrics
from search_failover_hosts.server.service import Service
from search_failover_hosts.token_file import TOKEN_VARIABLE, TokenFile
from search_failover_hosts.web_guard import is_loopback

log = logging.getLogger(__name__)
MAX_CALLS_VARIABLE = "SEARCH_FAILOVER_HTTP_MAX_CALLS"
DEFAULT_MAX_CALLS = 500
# Longer than any default budget.
DRAIN_S = 60
_OPEN_FILES = 10_240


async def serve_http(host: str, port: int, *, smart: bool | None, without: Collection[str]) -> None:
    access, max_calls, loopback = Access(TokenFile(), _read_token()), _read_max_calls(), is_loopback(host)
    if not access.guarded and not loopback:
        raise click.UsageError(
            f"Anyone who can reach {host!r} could spend your keys. Run `search-failover tokens add NAME`, "
            f"or set {TOKEN_VARIABLE} to a long random secret, or leave out --host."
        )
    _allow_more_open_files()
    listener, metrics = Listener(host, port), Metrics()
    async with open_gateway("http", [metrics, FailureLog()], without=without) as gateway:
        service = Service(gateway, access, metrics, loopback=loopback, smart=smart, max_calls=max_calls)
        await _warm_up(gateway)
        gc.freeze()
        url = listener.url
        print(
            f"Serving MCP at {url}/mcp\n"
            f"For apps: SearXNG at {url}/searxng, Tavily at {url}/tavily, Firecrawl at {url}",
            file=sys.stderr,
            flush=True,
        )
        await listener.serve(service, drain_s=DRAIN_S)


async def _warm_up(gateway: Gateway) -> None:
    """Load the config and join the store now, while the operator is watching."""
    try:
        await gateway.status(smart=False)
    except ConfigError as error:
        log.error("Calls will fail until the config is fixed. %s", without_controls(str(error)))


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
