"""`install` and `uninstall`."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import click

from search_failover import Gateway
from search_failover.hosting import Config
from search_failover_hosts.install import dsh
from search_failover_hosts.install.addresses import endpoint_of, holds_token, token_advice, without_token
from search_failover_hosts.install.advice import shell_command
from search_failover_hosts.install.environment import (
    launch_for,
    left_out,
    looks_temporary,
    offer_to_store,
    timeout_for,
)
from search_failover_hosts.install.host_file import HostFile, snippet
from search_failover_hosts.install.places import config_files, is_present
from search_failover_hosts.install.specs import HOSTS, SERVER_NAME, Host, Launch, Remote
from search_failover_hosts.token_file import TOKEN_VARIABLE

_BY_NAME = {host.name: host for host in HOSTS}
_NAMES = sorted([*_BY_NAME, dsh.NAME])
# \b keeps click from breaking a name at its hyphen.
_HOSTS_HELP = f"\b\nHOST is one of:\n{', '.join(_NAMES)}"
_ALIASES = {alias: host.name for host in HOSTS for alias in host.aliases} | dict.fromkeys(
    dsh.ALIASES, dsh.NAME
)


class _HostName(click.Choice[str]):
    def __init__(self) -> None:
        super().__init__(_NAMES)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        word = "-".join(value.lower().replace("_", " ").split())
        return super().convert(_ALIASES.get(word, word), param, ctx)


def _scope_options(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing."),
        click.option(
            "--profile", "profiles", multiple=True, metavar="NAME", help="For dsh: only this profile."
        ),
        click.option("--project", is_flag=True, help="Use this folder's config instead of your user's."),
    )
    for option in options:
        command = option(command)
    return command


@click.command(epilog=_HOSTS_HELP)
@click.argument("name", metavar="[HOST]", type=_HostName(), required=False)
@_scope_options
@click.option("--url", metavar="ADDRESS", help="Use the shared server there, instead of starting one.")
@click.option(
    "--token-variable",
    metavar="NAME",
    help=f"With --url: where the host finds its token; by default {TOKEN_VARIABLE}.",
)
@click.option("--no-token", is_flag=True, help="With --url: the server needs no token.")
def install(
    name: str | None,
    project: bool,
    profiles: tuple[str, ...],
    dry_run: bool,
    url: str | None,
    token_variable: str | None,
    no_token: bool,
) -> None:
    """Add search-failover to an agent host, or list the hosts."""
    if url is None and (token_variable or no_token):
        raise click.UsageError("--token-variable and --no-token are only for --url.")
    if name is None:
        if url is not None:
            raise click.UsageError(f"Name the host to point at that server: {', '.join(_NAMES)}.")
        _list_hosts(project)
        return
    _check_scope(name, project, profiles)
    if url is None:
        _install_command(name, project, profiles, dry_run)
    else:
        _install_remote(name, _remote(url, token_variable, no_token), project, dry_run)


def _install_command(name: str, project: bool, profiles: tuple[str, ...], dry_run: bool) -> None:
    gateway = Gateway(refresh_usage=False)
    launch = launch_for(gateway)
    if looks_temporary(launch.command):
        click.echo(
            f"Warning: {launch.command} looks temporary, and the host will lose the server when it goes. "
            "Install it for good (`uv tool install` or `pipx install`), then run this again.",
            err=True,
        )
    if name == dsh.NAME:
        dsh.install(launch, profiles, dry_run=dry_run)
        if not dry_run:
            click.echo(f"Restart {dsh.TITLE} to use it.")
    else:
        _add_entry(_BY_NAME[name], launch, project, dry_run)
    for warning in left_out(gateway):
        click.echo(warning)
    if not dry_run:
        scope = ["--project"] * project + [f"--profile={profile}" for profile in profiles]
        offer_to_store(gateway, shell_command(SERVER_NAME, "install", name, *scope))


def _remote(address: str, token_variable: str | None, no_token: bool) -> Remote:
    url = endpoint_of(address)
    needs_variable = not (no_token or holds_token(url))
    if token_variable and not needs_variable:
        raise click.UsageError("--token-variable goes with neither --no-token nor a token in the address.")
    if token_variable and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", token_variable):
        raise click.UsageError("--token-variable takes a variable's name, in capitals, and not the token.")
    variable = token_variable or TOKEN_VARIABLE
    return Remote(url, variable if needs_variable else None, timeout_for(Config()))


def _install_remote(name: str, remote: Remote, project: bool, dry_run: bool) -> None:
    if name == dsh.NAME or not (host := _BY_NAME[name]).url_key:
        raise click.UsageError(f"{name} can only start a server on this machine; leave out --url.")
    if project and holds_token(remote.url):
        raise click.UsageError("A project's file gets committed, so its address must not hold a token.")
    _add_entry(host, remote, project, dry_run)
    for advice in token_advice(host, remote):
        click.echo(advice)


@click.command(epilog=_HOSTS_HELP)
@click.argument("name", metavar="HOST", type=_HostName())
@_scope_options
def uninstall(name: str, project: bool, profiles: tuple[str, ...], dry_run: bool) -> None:
    """Remove search-failover from an agent host. Your keys and config stay."""
    _check_scope(name, project, profiles)
    if name == dsh.NAME:
        if not dsh.uninstall(profiles, dry_run=dry_run):
            click.echo(f"Not installed in {dsh.home()}; nothing to remove.")
        return
    files = _files(_BY_NAME[name], project)
    ours = [file for file in files if file.entry is not None]
    for file in ours:
        file.remove()
        if not dry_run:
            file.save()
        click.echo(f"{'Would remove' if dry_run else 'Removed'} the entry from {file.path}")
    if not ours:
        click.echo(f"Not installed in {files[0].path}; nothing to remove.")


def _check_scope(name: str, project: bool, profiles: tuple[str, ...]) -> None:
    if project and (name == dsh.NAME or not _BY_NAME[name].project_files):
        raise click.UsageError(f"{name} has no per-project config; leave out --project.")
    if profiles and name != dsh.NAME:
        raise click.UsageError("--profile is only for dsh.")


def _files(host: Host, project: bool) -> list[HostFile]:
    """The host's config files, those with our entry first; if it has none, the one to create."""
    paths = config_files(host, project=project)
    files = [HostFile(host, path) for path in [path for path in paths if path.exists()] or paths[:1]]
    return sorted(files, key=lambda file: file.entry is None)


def _add_entry(host: Host, server: Launch | Remote, project: bool, dry_run: bool) -> None:
    file = _files(host, project)[0]
    file.add(server)
    if not file.changed:
        click.echo(f"{file.path} is already up to date.")
    elif dry_run:
        # Not a diff: the lines around ours may hold other servers' secrets.
        shown = replace(server, url=without_token(server.url)) if isinstance(server, Remote) else server
        click.echo(f"Would merge into {file.path}:\n\n{snippet(file.host, shown)}", nl=False)
    else:
        file.save()
        click.echo(f"{'Added to' if file.entry is None else 'Updated'} {file.path}")
        click.echo(f"Restart {host.title} to use it. {host.advice}".strip())
    for note in file.notes:
        click.echo(note)


def _list_hosts(project: bool) -> None:
    rows = [(host.name, host.title, _state(host, project)) for host in HOSTS if is_present(host)]
    if dsh.is_present():
        rows.append((dsh.NAME, dsh.TITLE, "installed" if dsh.installed_profiles() else "not installed"))
    click.echo("Found on this machine:" if rows else "No agent host was found on this machine.")
    for name, title, state in sorted(rows):
        click.echo(f"  {name:<16}{title:<18}{state}")
    if others := sorted(set(_NAMES) - {name for name, _, _ in rows}):
        click.echo(f"Also supported: {', '.join(others)}")
    click.echo("To add one: search-failover install HOST")


def _state(host: Host, project: bool) -> str:
    try:
        files = _files(host, project)
    except click.ClickException:
        return "its config cannot be read"
    return "installed" if files and files[0].entry is not None else "not installed"
