"""Carries this shell's settings over to the server that a host starts, which seldom inherits them."""

import math
import os
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click

from search_failover import ConfigError, Gateway
from search_failover.hosting import Config, Locations, variable
from search_failover_hosts import jsonc_edit
from search_failover_hosts.accounts.keeping import key_file
from search_failover_hosts.install.specs import SERVER_NAME, Launch

_START_UP_S = 10
_CACHE_FOLDERS = {".cache", "cache", "caches", "archive-v0"}
_PROXY_VARIABLES = ("HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy", "HTTP_PROXY", "http_proxy")

_Offer = tuple[str, Path, Callable[[], object]]
"""A variable's name, the file that could store its value, and a function that stores it."""


def launch_for(gateway: Gateway) -> Launch:
    timeout_s = max(timeout_for(gateway.config), timeout_for(Config()))
    return Launch(_own_command(), _locations() | _certificates() | _plain_settings(gateway), timeout_s)


def timeout_for(config: Config) -> int:
    budget_ms = max(config.defaults.total_budget_ms, config.defaults.social_budget_ms)
    return math.ceil(budget_ms / 1000) + _START_UP_S


def looks_temporary(command: str) -> bool:
    """Whether the command is in a temporary folder or a cache, as under `uvx` and `pipx run`."""
    path = Path(command).resolve()
    in_cache = any(part.lower() in _CACHE_FOLDERS for part in path.parts)
    return in_cache or path.is_relative_to(Path(tempfile.gettempdir()).resolve())


def left_out(gateway: Gateway) -> list[str]:
    """A warning for each engine's address that is set in this shell but is not copied to the host's file."""
    variables = {engine.name: engine.base_url_variable for engine in gateway.engines}
    return [
        f"{name} holds a password, so the server does not get it. "
        f"Give it as {engine}'s base_url in {gateway.locations.config}."
        for engine, name in variables.items()
        if name and _holds_password(_value(name))
    ]


def offer_to_store(gateway: Gateway, command: str) -> None:
    """Offers to store each key or proxy that only the environment has. With no terminal, it names them."""
    offers = [*_key_offers(gateway), *_proxy_offers(gateway)]
    if not offers:
        return
    names = ", ".join(name for name, _, _ in offers)
    click.echo(f"Most hosts do not pass the environment on, so the server may not see {names}.")
    if not _in_terminal():
        click.echo(f"To store {'them' if len(offers) > 1 else 'it'}, run this in a terminal: {command}")
        return
    for name, file, store in offers:
        if click.confirm(f"Store {name} in {file}?", default=True):
            try:
                store()
            except (ConfigError, OSError) as error:
                click.echo(f"{name} was not stored: {error}", err=True)


def _in_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _own_command() -> str:
    # Links are not followed: one such as ~/.local/bin/search-failover outlives upgrades of its target.
    started_from = [str(Path(sys.argv[0]).parent)] if Path(sys.argv[0]).stem == SERVER_NAME else []
    folders = [*started_from, sysconfig.get_path("scripts"), os.environ.get("PATH", "")]
    if command := shutil.which(SERVER_NAME, path=os.pathsep.join(folders)):
        return os.path.abspath(command)  # noqa: PTH100 - unlike resolve(), it keeps links
    raise click.ClickException(f"The {SERVER_NAME} command was not found; install the package first.")


def _locations() -> dict[str, str]:
    """The variables that make the server use the same files as this command."""
    here = Locations.of(os.environ)
    return {
        name: str(Path(_value(name)).expanduser().absolute())
        for name in Locations.VARIABLES
        if Locations.of({**os.environ, name: ""}) != here
    }


def _certificates() -> dict[str, str]:
    """Makes paths absolute, since the server starts in another folder. SSL_CERT_DIR may list several."""
    return {
        name: os.pathsep.join(str(Path(path).absolute()) for path in paths.split(os.pathsep) if path)
        for name in ("SSL_CERT_FILE", "SSL_CERT_DIR")
        if (paths := _value(name))
    }


def _plain_settings(gateway: Gateway) -> dict[str, str]:
    names = [
        name
        for engine in gateway.engines
        for name in (engine.base_url_variable, *engine.option_variables.values())
        if name
    ]
    if gateway.config.network.proxy or any(map(_value, _PROXY_VARIABLES)):
        names += ["NO_PROXY", "no_proxy"]
    return {name: value for name in names if (value := _value(name)) and not _holds_password(value)}


def _holds_password(url: str) -> bool:
    return "@" in url


def _key_offers(gateway: Gateway) -> Iterator[_Offer]:
    file = key_file(gateway)
    stored = {(account.engine, account.key) for account in file.accounts()}

    def store(engine: str, keys: list[str]) -> None:
        for key in keys:
            file.add(engine, key)

    variables = {it.name: it.key_variable for it in gateway.engines if not it.stored_keys_only}
    for engine, name in variables.items():
        exported = dict.fromkeys(map(str.strip, _value(name).split(","))) if name else {}
        if name and (keys := [key for key in exported if key and (engine, key) not in stored]):
            yield name, file.path, partial(store, engine, keys)


def _proxy_offers(gateway: Gateway) -> Iterator[_Offer]:
    file = gateway.locations.config

    def store(proxy: str) -> None:
        text = jsonc_edit.set_value(jsonc_edit.read_text(file), ["network", "proxy"], proxy)
        gateway.check_config(jsonc_edit.loads(text))
        jsonc_edit.write_text(file, text)

    name = next(filter(_value, _PROXY_VARIABLES), None)
    if name and not gateway.config.network.proxy:
        yield name, file, partial(store, _value(name))


def _value(name: str) -> str:
    return variable(os.environ, name)
