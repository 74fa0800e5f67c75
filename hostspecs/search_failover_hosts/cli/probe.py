"""`search-failover probe`."""

import sys
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import click

from search_failover_hosts.cli.runtime import run
from search_failover_hosts.install.advice import installer, shell_command
from search_failover_hosts.probing import Probe

_VCRPY = "vcrpy>=10,<11"
_COLOURS = {"right": "green", "misread": "red", "inconclusive": "yellow", "unanswered": "red"}


@click.command()
@click.argument("engine")
@click.option("--account", metavar="LABEL", help="The account to spend from; the first by default.")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    default="cassettes",
    show_default=True,
    help="Cassettes go in ENGINE/ under this folder.",
)
@click.option("-y", "--yes", is_flag=True, help="Send the requests without asking.")
def probe(engine: str, account: str | None, output: Path, yes: bool) -> None:
    """Send a few real requests to ENGINE, record them without the key, and report what it misreads.

    Exits 1 if the engine misread a reply or the provider did not answer.
    """
    if not find_spec("vcr"):
        command = shell_command(*installer(), _VCRPY)
        raise click.ClickException(f"probe needs vcrpy, from the `probe` extra. Run: {command}")
    planned = Probe(engine, account)
    folder = output / planned.name
    _show_plan(planned, folder)
    if not yes:
        click.confirm("Send them?", abort=True)
    try:
        # Before anything is spent.
        folder.mkdir(parents=True, exist_ok=True)
        verdicts = run(_report(planned, folder))
    except OSError as error:
        raise click.ClickException(f"Cannot write to {folder}: {error.strerror}.") from None
    click.echo(", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()) + ".")
    click.echo("Read the cassettes before you share them: replies may show your plan or balance.")
    if verdicts["misread"] or verdicts["unanswered"]:
        sys.exit(1)


def _show_plan(planned: Probe, folder: Path) -> None:
    costs = planned.costs
    click.echo(f"This sends {len(costs)} requests to {planned.name}, on the account {planned.account!r}:")
    for scenario, cost in costs.items():
        click.echo(f"  {scenario.purpose} ({f'costs {cost:g}' if cost else 'free'})")
    click.echo(f"In all that spends as much as {sum(costs.values()):g} ordinary searches.")
    if planned.costs_money:
        click.secho(f"{planned.name} may bill you for that.", fg="yellow")
    click.echo(f"Cassettes go in {folder}, replacing any of the same name.")


async def _report(planned: Probe, folder: Path) -> Counter[str]:
    verdicts = Counter[str]()
    async for finding in planned.run(folder):
        verdicts[finding.verdict] += 1
        verdict = click.style(f"{finding.verdict:<12}", fg=_COLOURS[finding.verdict])
        saved = f" -> {finding.cassette.name}" if finding.cassette else ""
        click.echo(f"{verdict} {finding.scenario.purpose}: {finding.remark}{saved}")
    return verdicts
