"""`install` and `uninstall`."""

from collections.abc import Callable
from typing import Any

import click

from search_failover import Gateway
from search_failover_hosts.install import dsh
from search_failover_hosts.install.environment import launch_for, left_out, looks_temporary, offer_to_store
from search_failover_hosts.install.host_file import HostFile, snippet
from search_failover_hosts.install.places import config_files, is_present
from search_failover_hosts.install.specs import HOSTS, Host, Launch

_BY_NAME = {host.name: host for host in HOSTS}
_ALIASES = {alias: host.name for host in HOSTS for alias in host.aliases} | dict.fromkeys(
    dsh.ALIASES, dsh.NAME
)


class _HostName(click.Choice[str]):
    def __init__(self) -> None:
        super().__init__(sorted([*_BY_NAME, dsh.NAME]))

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


@click.command()
@click.argument("name", metavar="[HOST]", type=_HostName(), required=False)
@_scope_options
def install(name: str | None, project: bool, profiles: tuple[str, ...], dry_run: bool) -> None:
    """Add search-failover to an agent host, or list the hosts."""
    if name is None:
        _list_hosts(project)
        return
    _check_scope(name, project, profiles)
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
        offer_to_store(gateway)


@click.command()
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


def _add_entry(host: Host, launch: Launch, project: bool, dry_run: bool) -> None:
    file = _files(host, project)[0]
    file.add(launch)
    if not file.changed:
        click.echo(f"{file.path} is already up to date.")
    elif dry_run:
        # Not a diff: the lines around ours may hold other servers' secrets.
        click.echo(f"Would merge into {file.path}:\n\n{snippet(host, launch)}", nl=False)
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
    if others := sorted({*_BY_NAME, dsh.NAME} - {name for name, _, _ in rows}):
        click.echo(f"Also supported: {', '.join(others)}")
    click.echo("To add one: search-failover install HOST")


def _state(host: Host, project: bool) -> str:
    try:
        files = _files(host, project)
    except click.ClickException:
        return "its config cannot be read"
    return "installed" if files and files[0].entry is not None else "not installed"
