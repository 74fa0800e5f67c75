"""`search-failover ui`."""

import asyncio
import os
import re
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress

import click

from search_failover_hosts.cli.runtime import run
from search_failover_hosts.gateways import open_gateway
from search_failover_hosts.listener import Listener
from search_failover_hosts.ui.app import SettingsPage
from search_failover_hosts.web_guard import is_loopback


def _loopback_origin(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    if value is None:
        return None
    origin = re.fullmatch(r"(https?://([a-z0-9.]+)(?::[0-9]{1,5})?)/?", value.lower())
    if not origin or not is_loopback(origin[2]):
        raise click.BadParameter("give an origin on localhost or 127.0.0.1, such as http://localhost:3080.")
    return origin[1]


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free port.")
@click.option("--no-open", is_flag=True, help="Only print the address.")
@click.option("--embed", metavar="ORIGIN", callback=_loopback_origin, help="Let this origin frame the page.")
@click.option("--exit-with-stdin", is_flag=True, help="Stop when stdin closes.")
def ui(port: int, no_open: bool, embed: str | None, exit_with_stdin: bool) -> None:
    """Open the settings page. It is served to this machine only, at an address that holds a secret."""
    listener = Listener("127.0.0.1", port)

    async def serve() -> None:
        async with open_gateway("settings page") as gateway:
            page = SettingsPage(gateway, embed)
            click.echo(listener.url + page.path)
            if sys.stderr.isatty():
                click.echo("Whoever has this address can read your keys. Press Ctrl+C to stop.", err=True)
            if not no_open:
                _in_background(lambda: webbrowser.open(listener.url + page.one_time_path))
            if exit_with_stdin:
                _cancel_at_end_of_stdin()
            await listener.serve(page)

    run(serve())


def _cancel_at_end_of_stdin() -> None:
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task

    def watch() -> None:
        with suppress(OSError):
            while os.read(0, 4096):
                pass
        loop.call_soon_threadsafe(task.cancel)

    _in_background(watch)


def _in_background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()
