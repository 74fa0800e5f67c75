"""`search-failover usage`."""

import json
from dataclasses import asdict
from typing import get_args

import click

from search_failover_hosts.cli.runtime import json_option, with_gateway
from search_failover_hosts.counting import DAYS_OF_TOTALS, daily_totals
from search_failover_hosts.usage import Grouping, Row, report, total


@click.command()
@click.option(
    "--days",
    type=click.IntRange(1, DAYS_OF_TOTALS),
    default=7,
    show_default=True,
    help="How many days to cover, today included. A day starts at midnight UTC.",
)
@click.option("--by", type=click.Choice(get_args(Grouping)), default="engine", show_default=True)
@json_option
def usage(days: int, by: Grouping, as_json: bool) -> None:
    """Show the calls, requests, failures and estimated cost of the last days."""
    totals = with_gateway(lambda gateway: daily_totals(gateway, days))
    rows, whole, first, last = report(totals, by), total(totals), min(totals), max(totals)
    if as_json:
        period = {"from": str(first), "to": str(last), "by": by}
        click.echo(json.dumps({**period, "rows": list(map(asdict, rows)), "total": asdict(whole)}))
    elif not (whole.calls or whole.requests):
        click.echo(f"No calls from {first} to {last} (UTC).")
    else:
        click.echo(f"From {first} to {last} (UTC)\n")
        _print_table(by, rows, whole)
        click.echo(
            f"\nOf {whole.calls:,} calls, failover rescued {whole.rescued:,}, the cache answered "
            f"{whole.cached:,}, and {whole.failed_calls:,} failed."
        )
        if whole.cost:
            click.echo("Cost is an estimate. To correct a price, set `price` in the engine's config entry.")


def _print_table(by: Grouping, rows: list[Row], whole: Row) -> None:
    from search_failover_hosts.cli import terminal

    table = terminal.table(by.capitalize(), "Calls", "Rescued", "Cached", "Requests", "Failures", "Cost")
    for column in table.columns[1:]:
        column.justify = "right"
    for row in [*rows, whole]:
        counts = (row.calls, row.rescued, row.cached, row.requests, row.failures)
        cells = [row.name, *(f"{count:,}" for count in counts), _dollars(row.cost)]
        table.add_row(*map(terminal.text, cells), style="bold" if row is whole else None)
    terminal.console().print(table)


def _dollars(cost: float) -> str:
    return "-" if not cost else "<$0.01" if cost < 0.005 else f"${cost:,.2f}"
