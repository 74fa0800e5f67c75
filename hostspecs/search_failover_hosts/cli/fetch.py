"""`search-failover fetch`."""

import click

from search_failover import FetchReply
from search_failover_hosts.cli.calling import call, routing_options
from search_failover_hosts.cli.runtime import smart_switch


@click.command()
@click.argument("url")
@click.option("-q", "--query", help="Print only the passages that answer this.")
@click.option("-n", "--max-length", type=int, help="Characters to print; 7000 by default.")
@click.option("--start-index", type=int, help="Where to start; 0 by default.")
@routing_options
def fetch(
    url: str,
    query: str | None,
    max_length: int | None,
    start_index: int | None,
    provider: str | None,
    no_cache: bool,
    no_smart: bool,
    as_json: bool,
) -> None:
    """Read a page or a PDF as Markdown."""
    call(
        "Fetching",
        lambda gateway: gateway.fetch(
            url,
            query=query,
            max_length=max_length,
            start_index=start_index,
            provider=provider,
            use_cache=not no_cache,
            smart=smart_switch(no_smart),
        ),
        _show,
        as_json=as_json,
    )


def _show(reply: FetchReply) -> None:
    click.secho(f"{reply.title or reply.url}\n", bold=True, err=True)
    click.echo(reply.content)
    if reply.next_start_index is not None:
        more = f"\n{reply.total_chars} characters in all; read on with --start-index {reply.next_start_index}"
        click.secho(more, dim=True, err=True)
