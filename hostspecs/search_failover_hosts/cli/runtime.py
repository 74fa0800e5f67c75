"""What the commands share: a gateway, an event loop, logging and exit codes."""

import asyncio
import logging
import os
import signal
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from search_failover import Gateway

T = TypeVar("T")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def set_up_logging() -> None:
    level = logging.getLevelNamesMapping().get(os.environ.get("LOG", "").strip().upper(), logging.WARNING)
    # Other libraries stay quiet at any level: their lines hold URLs, headers and queries.
    logging.basicConfig(
        level=max(level, logging.WARNING),
        format="%(asctime)s %(levelname)s %(name)s: %(message)s",
        datefmt="%Y-%m-%dT%H:%M:%S%z",
    )
    logging.getLogger("stamina").setLevel(logging.ERROR)
    for name in ("search_failover", "search_failover_hosts"):
        logging.getLogger(name).setLevel(level)


def as_click_error(error: Exception) -> Exception:
    """Bad usage or config exits 2, and any other error of the gateway's exits 1."""
    if isinstance(error, click.ClickException | click.exceptions.Exit | click.Abort):
        return error
    from search_failover import ConfigError, GatewayError, InvalidRequest
    from search_failover.hosting import without_controls

    if not isinstance(error, GatewayError):
        return error
    kind = _BadInput if isinstance(error, ConfigError | InvalidRequest) else click.ClickException
    return kind(without_controls(str(error)))


class _BadInput(click.ClickException):
    exit_code = 2


def run(work: Coroutine[Any, Any, T]) -> T:
    """Like `asyncio.run`, but SIGTERM also cancels the work."""

    async def until_terminated() -> T:
        task = asyncio.current_task()
        assert task
        with suppress(NotImplementedError, RuntimeError):
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        return await work

    try:
        return asyncio.run(until_terminated())
    except asyncio.CancelledError:
        raise SystemExit(128 + signal.SIGTERM) from None


def with_gateway(work: Callable[["Gateway"], Awaitable[T]]) -> T:
    """Run `work` on a gateway that lasts for this one command."""
    from search_failover_hosts.gateways import open_gateway

    root = click.get_current_context().find_root()

    async def once() -> T:
        async with open_gateway(
            "cli", refresh_usage=False, without=root.params.get("without", ())
        ) as gateway:
            return await work(gateway)

    return run(once())


def smart_switch(no_smart: bool) -> bool | None:
    """`--no-smart` counts before the command's name as well as after it."""
    return False if no_smart or click.get_current_context().find_root().params.get("no_smart") else None
