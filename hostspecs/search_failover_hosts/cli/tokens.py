"""`search-failover tokens`."""

import json
import re

import click

from search_failover import Gateway
from search_failover_hosts.cli.runtime import json_option, with_gateway
from search_failover_hosts.counting import calls_today
from search_failover_hosts.token_file import TOKEN_VARIABLE, TokenFile


@click.group()
def tokens() -> None:
    """Give each person or app a token for `search-failover --http`. Running servers follow any change."""


@tokens.command()
@click.argument("name")
@click.option("--daily", type=click.IntRange(1), metavar="N", help="The most queries and URLs a day, by UTC.")
def add(name: str, daily: int | None) -> None:
    """Make a token, and print it. Only its hash is kept, so it cannot be shown again."""
    file = TokenFile()
    click.echo(file.add(name, daily))
    click.echo(
        f"Added {name!r} to {file.path}. Copy the token now: it cannot be shown again.\n"
        "While there is any token, the server answers only requests that have one.",
        err=True,
    )


@tokens.command()
@click.argument("name")
@click.argument("daily", metavar="N|none")
def limit(name: str, daily: str) -> None:
    """Change a token's daily limit. `none` removes the limit, and 0 suspends the token."""
    if not (unlimited := daily.lower() == "none") and not re.fullmatch("[0-9]{1,12}", daily):
        raise click.UsageError("The limit must be a whole number, or `none`.")
    TokenFile().set_limit(name, None if unlimited else int(daily))
    click.echo(f"{name!r} now has {'no daily limit' if unlimited else f'a daily limit of {int(daily)}'}.")


@tokens.command("list")
@json_option
def list_tokens(as_json: bool) -> None:
    """List the tokens' names and limits, and how much of each limit is used today."""
    stored = TokenFile().tokens()

    async def counts(gateway: Gateway) -> list[int]:
        return [await calls_today(gateway, token.name) for token in stored]

    rows = [
        {"name": token.name, "calls_today": calls, "daily": token.daily, "added": str(token.added)}
        for token, calls in zip(stored, with_gateway(counts), strict=True)
    ]
    if as_json:
        click.echo(json.dumps(rows))
    elif not rows:
        click.echo("No tokens yet. Add one with `search-failover tokens add NAME`.")
    else:
        from search_failover_hosts.cli import terminal

        table = terminal.table("Name", "Used today", "Daily limit", "Added")
        for row in rows:
            table.add_row(*("none" if value is None else str(value) for value in row.values()))
        terminal.console().print(table)


@tokens.command()
@click.argument("name")
def remove(name: str) -> None:
    """Revoke a token."""
    file = TokenFile()
    file.remove(name)
    click.echo(f"Removed {name!r}.")
    if not file.tokens():
        click.echo(
            "That was the last. A running server stays closed; once restarted without "
            f"{TOKEN_VARIABLE}, it serves this machine with no token."
        )
