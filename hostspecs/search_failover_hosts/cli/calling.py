"""What `search` and `fetch` share: their options, the spinner and the failover trail."""

import json
import sys
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar, cast

import click

from search_failover import CallFailed, FetchReply, Gateway, Meta, SearchReply
from search_failover_hosts.cli import wording
from search_failover_hosts.cli.runtime import with_gateway

Reply = TypeVar("Reply", SearchReply, FetchReply)
_NOTICEABLE_S = 0.3


def call(
    doing: str, work: Callable[[Gateway], Awaitable[Reply]], show: Callable[[Reply], None], *, as_json: bool
) -> None:
    """The answer goes to stdout, and how it was reached to stderr."""
    failed = False
    try:
        with spinner(doing):
            reply = with_gateway(work)
    except CallFailed as failure:
        reply, failed = cast(Reply, failure.reply), True
    if as_json:
        print_json(reply.to_json())
    elif isinstance(reply, FetchReply):
        for page in reply.each_page:
            if not page.failed:
                show(page)
            elif reply.more:
                click.secho(f"==> {page.url} <== (not read)", bold=True)
            _show_trail(page.meta, failed=page.failed)
    else:
        if not failed:
            show(reply)
        _show_trail(reply.meta, failed=failed)
    if failed:
        raise click.exceptions.Exit(1)


def print_json(text: str) -> None:
    """Escaped if the console could not show it, so that no character is lost."""
    click.echo(text if sys.stdout.encoding.lower() == "utf-8" else json.dumps(json.loads(text)))


@contextmanager
def spinner(doing: str) -> Iterator[None]:
    """Shown only once the wait is noticeable: drawing it takes longer to import than a cached call."""
    if not sys.stderr.isatty():
        yield
        return
    with ExitStack() as shown:

        def show() -> None:
            from rich.console import Console

            shown.enter_context(Console(stderr=True).status(f"{doing}…"))

        timer = threading.Timer(_NOTICEABLE_S, show)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()


def _show_trail(meta: Meta, *, failed: bool) -> None:
    for step in meta.fallback_chain:
        account = f" [{step.account}]" if step.account else ""
        click.secho(f"  {step.provider}{account}: {wording.step(step)}", fg="yellow", dim=True, err=True)
    if meta.provider_used:
        how = "from the cache" if meta.cache_hit else "answered"
        click.secho(f"  {meta.provider_used}: {how}, {meta.elapsed_ms} ms in all", fg="green", err=True)
    if meta.note:
        click.secho(meta.note, fg="red" if failed else "yellow", err=True)
