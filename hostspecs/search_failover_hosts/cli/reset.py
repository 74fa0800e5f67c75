"""`search-failover reset`."""

import click

from search_failover_hosts.cli.runtime import with_gateway


@click.command()
@click.argument("engine", required=False)
@click.option("--counts", is_flag=True, help="Also zero the local counts that quotas are checked against.")
@click.option("--cache", is_flag=True, help="Also empty the cache, of every engine's answers.")
def reset(engine: str | None, counts: bool, cache: bool) -> None:
    """Lift the cooldowns of ENGINE, or of every engine, as after a top-up."""
    with_gateway(lambda gateway: gateway.reset(engine, counts=counts, cache=cache))
    emptied = ", and emptied the cache" if cache else ""
    click.echo(
        f"Reset the cooldowns{' and counts' if counts else ''} of {engine or 'every engine'}{emptied}."
    )
