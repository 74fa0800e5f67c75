"""Adds up the config, the environment, the keys and the plugins into what a call can use."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import get_args

from search_failover.config.accounts import Keyring
from search_failover.config.chain import Link, read_chain, unknown_engine
from search_failover.config.keys import StoredAccount
from search_failover.config.model import Config, ProviderSettings
from search_failover.config.project import ProjectOverlay
from search_failover.config.seats import Seat, build_seat
from search_failover.errors import ConfigError
from search_failover.models import Role
from search_failover.net.proxies import Proxies
from search_failover.net.settings import NetworkSettings
from search_failover.plugin.discovery import Plugins, facts
from search_failover.plugin.engine import Engine
from search_failover.text.redaction import Redactor
from search_failover.text.variables import variable

ROLES: tuple[Role, ...] = get_args(Role)


@dataclass(frozen=True, eq=False)
class Lineup:
    config: Config
    order: list[str]
    """Every installed provider, in the configured order."""
    seats: dict[Role, list[Seat]]
    """Every installed engine of each role, in order, whether or not it can run."""
    chains: dict[Role, list[Seat]]
    """Those that can run."""
    preferred: dict[Role, str]
    default_order: bool
    names: Mapping[str, str]
    notes: list[str]
    """Shown with every reply."""
    warnings: list[str]
    """Shown in status, and when a call fails."""
    redactor: Redactor
    network: NetworkSettings
    child_environ: Mapping[str, str]
    fingerprint: str
    """Changes with any setting that can change an answer."""


def build_lineup(
    config: Config,
    plugins: Plugins,
    environ: Mapping[str, str],
    stored: list[StoredAccount],
    overlay: ProjectOverlay | None = None,
    without: Collection[str] = (),
) -> Lineup:
    chain = _chosen_by_variable(read_chain(config.providers, plugins), environ, plugins)
    keyring = Keyring(environ, config.credentials, stored)
    keys = {name: keyring.accounts(facts(provider)) for name, provider in plugins.providers.items()}
    variables = config.credentials | {
        name: value for name, value in environ.items() if variable(environ, name)
    }
    by_role: dict[Role, list[Seat]] = {role: [] for role in ROLES}
    for name, link in chain.items():
        for role, engine in plugins.providers[name].items():
            seat = build_seat(
                engine,
                link.settings,
                index=link.index,
                keys=keys[name],
                defaults=config.defaults,
                environ=variables,
                disabled="this server was started without it" if name in without else _why_off(engine, link),
            )
            by_role[role].append(seat)

    order = overlay.chain if overlay and overlay.chain else chain
    for role, seats in by_role.items():
        marked = _mark_trailing(seats)
        by_role[role] = _arrange(overlay.restrict(marked, config) if overlay else marked, order)
    config = overlay.over(config) if overlay else config
    chains = {role: [seat for seat in seats if not seat.absence] for role, seats in by_role.items()}
    preferred, notes = _preferences(config, by_role, plugins)
    proxies = Proxies.of(config.network.proxy, environ)
    secrets = {account.key for accounts in keys.values() for account in accounts}
    secrets |= {account.key for account in stored}
    return Lineup(
        config=config,
        order=list(order),
        seats=by_role,
        chains=chains,
        preferred=preferred,
        default_order=not any(order[seat.name].named and not seat.trailing for seat in chains["search"]),
        names=plugins.names,
        notes=[*notes, overlay.note] if overlay and overlay.note else notes,
        warnings=[*keyring.warnings, *_unused_credentials(config, plugins)],
        redactor=Redactor(secrets),
        network=NetworkSettings(proxies, config.network.allow, config.network.contact),
        child_environ=_without_secrets(environ, plugins, secrets) | _proxy_variables(config),
        fingerprint=_fingerprint(config, chains),
    )


def _chosen_by_variable(
    chain: dict[str, Link], environ: Mapping[str, str], plugins: Plugins
) -> dict[str, Link]:
    """SEARCH_FAILOVER_PROVIDERS sets the members and their order; the file still tunes them."""
    words = variable(environ, "SEARCH_FAILOVER_PROVIDERS").replace(",", " ").split()
    if not words:
        return chain
    try:
        chosen = read_chain([ProviderSettings(name=word) for word in words], plugins)
    except ConfigError as error:
        raise ConfigError.at({"SEARCH_FAILOVER_PROVIDERS": " ".join(error.mistakes.values())}) from None
    for name, link in chosen.items():
        tuning = chain[name].settings.model_copy(update={"enabled": True} if link.named else {})
        chosen[name] = replace(link, settings=tuning, index=chain[name].index)
    return chosen


def _why_off(engine: Engine, link: Link) -> str | None:
    entry = link.settings
    if entry.enabled is False:
        return 'the config has "enabled": false for it; set that to true'
    if engine.opt_in and not link.opts_in:
        listed = f'{{"name": "{engine.name}", "enabled": true}}'
        return f'it is opt-in; list it in the config, as in "providers": [{{"name": "*"}}, {listed}]'
    if not link.included and not getattr(engine, "floor", False):
        return f'the providers list leaves it out; add {{"name": "{engine.name}"}} or {{"name": "*"}}'
    return None


def _mark_trailing(seats: list[Seat]) -> list[Seat]:
    """A last resort stays one unless the user put it ahead of an ordinary engine."""
    ordinary = [
        i for i, seat in enumerate(seats) if not (seat.engine.last_resort or seat.disabled or seat.floor)
    ]
    last_ordinary = max(ordinary, default=-1)
    return [
        replace(seat, trailing=True) if seat.engine.last_resort and index > last_ordinary else seat
        for index, seat in enumerate(seats)
    ]


def _arrange(seats: list[Seat], order: dict[str, Link]) -> list[Seat]:
    places = {name: place for place, name in enumerate(order)}

    def place(seat: Seat) -> tuple[bool, int]:
        return seat.trailing, -1 if seat.floor and not order[seat.name].named else places[seat.name]

    return sorted(seats, key=place)


def _preferences(
    config: Config, by_role: dict[Role, list[Seat]], plugins: Plugins
) -> tuple[dict[Role, str], list[str]]:
    preferred: dict[Role, str] = {}
    notes = []
    for role, seats in by_role.items():
        if not (word := getattr(config.prefer, role)):
            continue
        name = plugins.names.get(word)
        seat = next((seat for seat in seats if seat.name == name), None)
        if seat and not seat.absence:
            preferred[role] = seat.name
        elif seat:
            notes.append(f"prefer.{role} is ignored, as {name} cannot run: {seat.absence}.")
        else:
            why = f"{name} has no {role} role." if name else unknown_engine(word, plugins.providers)
            notes.append(f"prefer.{role} is ignored: {why}")
    return preferred, notes


def _without_secrets(environ: Mapping[str, str], plugins: Plugins, secrets: set[str]) -> dict[str, str]:
    ours = {facts(provider).key_variable for provider in plugins.providers.values()}
    return {
        name: value
        for name, value in environ.items()
        # The suffix covers the keys of engines that are not installed.
        if name not in ours
        and not name.upper().endswith("_API_KEY")
        and not name.startswith("SEARCH_FAILOVER_")
        and value.strip() not in secrets
    }


def _unused_credentials(config: Config, plugins: Plugins) -> list[str]:
    known = {
        name
        for engine in plugins.engines
        for name in (engine.key_variable, engine.base_url_variable, *engine.option_variables.values())
        if name
    }
    # A name is shown only if it looks like one: it could be a key in the wrong place.
    unknown = [name if name.isupper() else "an entry" for name in config.credentials if name not in known]
    return [f"credentials has {name[:40]!r}, which no installed engine reads." for name in unknown[:5]]


def _proxy_variables(config: Config) -> dict[str, str]:
    proxy = config.network.proxy
    return dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"), proxy) if proxy else {}


def _fingerprint(config: Config, chains: dict[Role, list[Seat]]) -> str:
    engines = [(seat.name, seat.base_url, seat.options) for seats in chains.values() for seat in seats]
    return hashlib.sha256(ascii((engines, config.prefer, config.network.allow)).encode()).hexdigest()
