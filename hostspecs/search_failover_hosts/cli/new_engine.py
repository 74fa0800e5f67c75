"""`search-failover new-engine`."""

import sys

import click

from search_failover import installed_engines
from search_failover_hosts.install.advice import plugin_command, shell_command
from search_failover_hosts.scaffold import write_distribution


@click.command("new-engine")
@click.argument("name")
def new_engine(name: str) -> None:
    """Write search-failover-NAME/, a search engine with passing tests, ready to be made your own."""
    folder = write_distribution(name, installed_engines())
    click.echo(f"Wrote {folder}/. To install it beside this copy of search-failover and test it:\n")
    click.echo(f"  cd {folder}")
    click.echo(f"  {plugin_command('.', 'pytest')}")
    click.echo(f"  {shell_command(sys.executable, '-m', 'pytest')}\n")
    click.echo("Its README.md says how to try a search, and what to change.")
