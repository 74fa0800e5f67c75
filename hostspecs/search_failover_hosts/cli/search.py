"""`search-failover search`."""

import shutil
import textwrap
from typing import Any

import click

from search_failover import SearchReply
from search_failover.hosting import SEARCH
from search_failover_hosts.cli.calling import call
from search_failover_hosts.cli.options import options_of


class _SearchCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Behind a space, `-site:` is part of the query rather than the option -s.
        return super().parse_args(ctx, [f" {word}" if word.startswith("-site:") else word for word in args])


@click.command(cls=_SearchCommand)
@click.argument("query", nargs=-1, required=True)
@options_of(
    SEARCH,
    read=["-r"],
    max_results=["-n"],
    more_queries=["--also"],
    include_domains=["--include"],
    exclude_domains=["--exclude"],
    freshness=["-f"],
    source=["-s"],
    provider=["-p"],
)
def search(query: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Search the web or X. Exits 0 for an answer, even a truly empty one, and 1 if the search failed."""
    call("Searching", lambda gateway: gateway.search(" ".join(query), **options), _show, as_json=as_json)


def _show(reply: SearchReply) -> None:
    width = min(shutil.get_terminal_size().columns, 100)
    indent = " " * 4
    for number, result in enumerate(reply.results, 1):
        date = click.style(f"  {result.published_date}", dim=True) if result.published_date else ""
        click.echo(f"{number:>2}. {click.style(result.title, bold=True)}{date}")
        click.secho(f"{indent}{result.url}", fg="cyan")
        if result.snippet:
            click.echo(textwrap.fill(result.snippet, width, initial_indent=indent, subsequent_indent=indent))
        if result.content:
            click.echo(textwrap.indent(result.content, indent))
        click.echo()
