"""`search-failover keys`."""

import getpass
import json
import sys
from collections.abc import Callable
from functools import wraps

import click

from search_failover import Gateway, Status
from search_failover.hosting import KeyCheck, without_controls
from search_failover_hosts.accounts.keeping import (
    KeyRejected,
    check_new_key,
    engine_taking_keys,
    key_file,
    status_despite_config,
)
from search_failover_hosts.cli import wording
from search_failover_hosts.cli.calling import spinner
from search_failover_hosts.cli.runtime import json_option, with_gateway
from search_failover_hosts.install.advice import shell_command

_MOST_BYTES_READ = 4096
_no_check = click.option(
    "--no-check", is_flag=True, help="Store the key without asking the provider about it."
)


@click.group()
def keys() -> None:
    """Keep API keys in a file that only you can read. Running servers use changes on their next call."""


def _names_an_account(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command `engine` and `label`, which is an argument or an option."""

    @wraps(command)
    def with_one_label(bare_label: str | None, label: str | None, **others: object) -> None:
        if None not in (bare_label, label) and bare_label != label:
            raise click.UsageError("Give one label: as an argument or with --label, not both.")
        command(label=bare_label if label is None else label, **others)

    decorated: Callable[..., None] = with_one_label
    for decorate in (
        click.option("-l", "--label", help="Which account, if the engine has several."),
        click.argument("bare_label", metavar="[LABEL]", required=False),
        click.argument("engine"),
    ):
        decorated = decorate(decorated)
    return decorated


@keys.command(context_settings={"allow_extra_args": True})
@click.argument("engine")
@click.option("-l", "--label", help="A name for the account; key-1, key-2 and so on by default.")
@_no_check
@click.pass_context
def add(context: click.Context, engine: str, label: str | None, no_check: bool) -> None:
    """Add an account. The key is read from a hidden prompt, or from stdin.

    If the provider has a free look-up, a key that it rejects is not stored, and the command exits 1.
    """
    if context.args:
        raise click.UsageError(
            "Give the key at the prompt or on stdin: arguments stay in the shell's history."
        )
    gateway = Gateway()
    chosen = engine_taking_keys(gateway, engine)
    where = f" (from {chosen.key_url})" if chosen.key_url else ""
    key = _read_key(f"Key for {chosen.name}{where}")
    check = None if no_check else _check_new_key(chosen.name, key)
    added = key_file(gateway).add(chosen.name, key, label)
    click.echo(f"Added {added.engine} account {added.label!r} to {gateway.locations.keys}.")
    click.echo(_verdict_on(added.engine, added.label, check))
    status = _status()
    provider = next(provider for provider in status.providers if provider.name == chosen.name)
    if not provider.in_use:
        click.echo(f"{chosen.name} is not in use yet: {provider.roles[chosen.role].fix}.")
        click.echo("The settings page has a switch for each engine: search-failover ui")


@keys.command("list")
@json_option
def list_accounts(as_json: bool) -> None:
    """List the accounts and where each comes from, without their keys."""
    status = _status()
    stored = [(account.engine, account.label) for account in key_file(Gateway()).accounts()]
    providers = {provider.name: provider for provider in status.providers}
    rows = [{"engine": engine, "label": label, "origin": "file"} for engine, label in stored]
    rows += [
        {"engine": name, "label": account.label, "origin": account.origin, "variable": variable}
        for name, provider in providers.items()
        for account in provider.accounts
        if account.origin in ("environment", "config") and (variable := provider.credential_env)
    ]
    rows.sort(key=lambda row: row["engine"])
    if as_json:
        click.echo(json.dumps(rows))
        return
    if not rows:
        click.echo("No keys yet. Add one with `search-failover keys add ENGINE`.")
        return

    from search_failover_hosts.cli import terminal

    table = terminal.table("Engine", "Label", "Origin", "")
    for row in rows:
        provider = providers.get(row["engine"])
        origin = f"{row['origin']} ({row['variable']})" if "variable" in row else row["origin"]
        remark = "not installed" if not provider else "" if provider.in_use else "engine is off"
        table.add_row(*map(terminal.text, (row["engine"], row["label"], origin, remark)))
    terminal.console().print(table)


@keys.command()
@_names_an_account
@click.option("--new-label", metavar="LABEL", help="Rename the account, and keep its key.")
@click.option("--new-key", is_flag=True, help="With --new-label: replace the key as well.")
@_no_check
def edit(engine: str, label: str | None, new_label: str | None, new_key: bool, no_check: bool) -> None:
    """Replace an account's key, read and checked as for `add`, or rename the account."""
    file = key_file(Gateway())
    old = file.find(engine, label)
    key = _read_key("New key (blank keeps the old one)") if new_key or new_label is None else None
    check = _check_new_key(old.engine, key) if key and not no_check else None
    new = file.edit(old.engine, old.label, new_label=new_label, new_key=key)
    renamed = f" is now {new.label!r} and" if new.label != old.label else ""
    outcome = "has a new key" if new.key != old.key else "keeps its key"
    click.echo(f"The {old.engine} account {old.label!r}{renamed} {outcome}.")
    if key:
        click.echo(_verdict_on(new.engine, new.label, check))


@keys.command()
@_names_an_account
def test(engine: str, label: str | None) -> None:
    """Ask the provider about a key: by its free look-up, or else by spending one search.

    Exits 1 unless the key is accepted.
    """
    with spinner("Asking the provider"):
        check = with_gateway(lambda gateway: gateway.check_account(engine, label, spend=True))
    click.echo(_verdict_on(engine, label, check))
    if check.verdict != "accepted":
        raise click.exceptions.Exit(1)


@keys.command()
@_names_an_account
def remove(engine: str, label: str | None) -> None:
    """Delete an account from the key file."""
    removed = key_file(Gateway()).remove(engine, label)
    click.echo(f"Removed {without_controls(removed.engine)} account {removed.label!r}.")


@keys.command()
@_names_an_account
def show(engine: str, label: str | None) -> None:
    """Print one key from the key file."""
    click.echo(key_file(Gateway()).find(engine, label).key)


def _read_key(prompt: str) -> str:
    if sys.stdin.isatty():
        # Some versions of click prompt before echo is off, which shows and then drops a key pasted at once.
        return getpass.getpass(f"{prompt}: ", sys.stderr).strip()
    data = sys.stdin.buffer.read(_MOST_BYTES_READ)
    return data.decode(json.detect_encoding(data), errors="replace").strip()


def _check_new_key(engine: str, key: str) -> KeyCheck | None:
    try:
        with spinner("Checking the key"):
            return with_gateway(lambda gateway: check_new_key(gateway, engine, key))
    except KeyRejected as rejected:
        raise click.ClickException(f"{rejected} With --no-check it is stored anyway.") from None


def _verdict_on(engine: str, label: str | None, check: KeyCheck | None) -> str:
    command = shell_command("search-failover", "keys", "test", engine, *filter(None, [label]))
    if check is None:
        return f"The key was not checked. To check it, run: {command}"
    if check.verdict != "unchecked":
        return f"{engine} {check.verdict} the key."
    if check.outcome:
        return f"The key was not checked ({wording.OUTCOMES[check.outcome]}). To try again, run: {command}"
    unchecked = f"The key was not checked: {engine} has no free look-up."
    return f"{unchecked} To spend one search on it, run: {command}" if check.method else unchecked


def _status() -> Status:
    status = with_gateway(status_despite_config)
    for warning in filter(None, (status.config.error, *status.config.warnings)):
        click.secho(without_controls(warning), fg="yellow", err=True)
    return status
