"""`search-failover search`."""

import shutil
import textwrap

import click

from search_failover import SearchReply
from search_failover_hosts.cli.calling import call, routing_options
from search_failover_hosts.cli.runtime import smart_switch


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("-n", "--max-results", type=int, help="From 1 to 20; 8 by default.")
@click.option("-f", "--freshness", metavar="[day|week|month|year]", help="Only recent pages.")
@click.option("--include-domains", "--include", metavar="DOMAINS", multiple=True, help="Only these sites.")
@click.option("--exclude-domains", "--exclude", metavar="DOMAINS", multiple=True, help="Never these sites.")
@click.option("-s", "--source", metavar="[web|x|both]", help="By default, chosen from the query.")
@routing_options
def search(
    query: tuple[str, ...],
    max_results: int | None,
    freshness: str | None,
    include_domains: tuple[str, ...],
    exclude_domains: tuple[str, ...],
    source: str | None,
    provider: str | None,
    no_cache: bool,
    no_smart: bool,
    as_json: bool,
) -> None:
    """Search the web or X. Exits 0 for an answer, even a truly empty one, and 1 if the search failed."""
    call(
        "Searching",
        lambda gateway: gateway.search(
            " ".join(query),
            max_results=max_results,
            freshness=freshness,
            include_domains=include_domains,
            exclude_domains=exclude_domains,
            source=source,
            provider=provider,
            use_cache=not no_cache,
            smart=smart_switch(no_smart),
        ),
        _show,
        as_json=as_json,
    )


def _show(reply: SearchReply) -> None:
    width = min(shutil.get_terminal_size().columns, 100)
    indent = " " * 4
    for number, result in enumerate(reply.results, 1):
        date = click.style(f"  {result.published_date}", dim=True) if result.published_date else ""
        click.echo(f"{number:>2}. {click.style(result.title, bold=True)}{date}")
        click.secho(f"{indent}{result.url}", fg="cyan")
        if result.snippet:
            click.echo(textwrap.fill(result.snippet, width, initial_indent=indent, subsequent_indent=indent))
        click.echo()
