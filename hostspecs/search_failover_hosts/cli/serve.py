"""`search-failover` with no command."""

import gc
from collections.abc import Collection
from typing import TYPE_CHECKING

from search_failover_hosts.cli.runtime import run
from search_failover_hosts.server.handlers import Handlers
from search_failover_hosts.server.stdio import serve_stdio

if TYPE_CHECKING:
    from search_failover import Gateway

# At Python's default, the collector keeps rescanning the objects of calls that are merely waiting.
_COLLECT_AFTER_OBJECTS = 50_000


def serve(address: tuple[str, int] | None, *, smart: bool | None, without: Collection[str]) -> None:
    def stdio_gateway() -> "Gateway":
        from search_failover_hosts.gateways import open_gateway
        from search_failover_hosts.server.failure_log import FailureLog

        return open_gateway("stdio", [FailureLog()], without=without)

    if address:
        from search_failover_hosts.server.http import serve_http

        serving = serve_http(*address, smart=smart, without=without)
    else:
        serving = serve_stdio(Handlers(stdio_gateway, smart=smart, without=without).server())
    gc.freeze()
    gc.set_threshold(_COLLECT_AFTER_OBJECTS)
    gc.enable()
    run(serving)
