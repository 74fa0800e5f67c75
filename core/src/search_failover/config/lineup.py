"""Adds up the config, the environment, the keys and the plugins into what a call can use."""

import hashlib
import socket
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import get_args

from search_failover.config.accounts import Keyring, digest
from search_failover.config.chain import (
    Link,
    default_order,
    in_order,
    not_installed,
    read_chain,
    trailing,
    unknown_engine,
    why_off,
)
from search_failover.config.files import blaming
from search_failover.config.installing import how_to_install
from search_failover.config.instances import with_instances
from search_failover.config.keys import StoredAccount
from search_failover.config.model import Config, ProviderSettings
from search_failover.config.project import FILE, ProjectOverlay
from search_failover.config.seats import Seat, build_seat
from search_failover.models import declaring
from search_failover.models.errors import ConfigError, InvalidRequest
from search_failover.models.notes import Fix, Mistake, Note, Remark
from search_failover.models.values import Role
from search_failover.net.proxies import Proxies
from search_failover.net.settings import NetworkSettings
from search_failover.plugin.discovery import Roster, facts
from search_failover.text.plain import plain
from search_failover.text.redaction import Redactor
from search_failover.text.variables import variable

ROLES: tuple[Role, ...] = get_args(Role)
PROVIDERS_VARIABLE = "SEARCH_FAILOVER_PROVIDERS"


@declaring.value
class Lineup:
    """The settings, keys and plugins of one moment, added up. An edit to a file makes a new one."""

    config: Config
    roster: Roster
    order: list[str]
    """Every provider, in the configured order."""
    seats: dict[Role, list[Seat]]
    """Every engine of each role, in order, whether or not it can run."""
    chains: dict[Role, list[Seat]]
    """Those that a call may use without naming them."""
    preferred: dict[Role, str]
    notes: list[Note]
    """Shown with every reply."""
    warnings: list[Note]
    """Shown in status, and when a call fails."""
    redactor: Redactor
    network: NetworkSettings
    child_environ: Mapping[str, str]
    fingerprint: str
    """Changes with any setting that can change an answer."""

    def seat(self, name: str, *roles: Role) -> Seat | None:
        return next((seat for role in roles or ROLES for seat in self.seats[role] if seat.name == name), None)

    def main_seat(self, word: str) -> Seat:
        """The engine that speaks for the provider that a caller means by `word`."""
        seat = self.seat(self.name_of("engine", word))
        assert seat
        return seat

    def name_of(self, argument: str, word: str) -> str:
        """The provider that a caller means by `word`."""
        word = word.strip().lower()
        if word not in self.roster.names:
            raise InvalidRequest(Mistake.AT(place=argument, mistake=unknown_engine(word, self.order)))
        return self.roster.names[word]

    def forced(self, word: str, *roles: Role, smart: bool) -> str:
        """The provider that a call forces, if it can serve one of these roles."""
        name = self.name_of("provider", word)
        if not (seat := self.seat(name, *roles)):
            able = [seat.name for role in roles for seat in self.chains[role]] or "none"
            raise InvalidRequest(Mistake.LACKS_ROLE(engine=name, role=roles[0], able=able))
        if seat.absence:
            raise InvalidRequest(Mistake.CANNOT_RUN(engine=name, fix=seat.absence))
        if not smart and not seat.engine.basic:
            raise InvalidRequest(Mistake.NOT_BASIC(engine=name))
        return name


def build_lineup(
    config: Config,
    installed: Roster,
    environ: Mapping[str, str],
    stored: list[StoredAccount],
    *,
    source: object,
    project: object = None,
    without: Collection[str] = (),
) -> Lineup:
    """`source` names the user's config in a mistake, and `project` is what the project's file holds."""
    keyring = Keyring(environ, config.credentials, stored)
    network = NetworkSettings(
        Proxies.of(config.network.proxy, environ), config.network.allow, config.network.contact
    )
    route = digest(
        ascii((socket.gethostname(), network.proxies.http, network.proxies.https, network.proxies.bypass))
    )
    variables = config.credentials | {
        name: value for name, value in environ.items() if variable(environ, name)
    }
    by_role: dict[Role, list[Seat]] = {role: [] for role in ROLES}
    with blaming(source):
        roster = with_instances(installed, config.providers)
        keys = {name: keyring.accounts(facts(provider)) for name, provider in roster.providers.items()}
        roster.providers = default_order(roster, {name for name, accounts in keys.items() if accounts})
        links = _chosen_by_variable(read_chain(config.providers, roster), environ, roster)
        for name, link in links.items():
            for role, engine in roster.providers[name].items():
                seat = build_seat(
                    engine,
                    link,
                    config,
                    keys=keys[name],
                    environ=variables,
                    route=route,
                    is_instance=name in roster.instances,
                    disabled=Fix.STARTED_WITHOUT() if name in without else why_off(engine, link),
                )
                by_role[role].append(seat)
    with blaming(FILE):
        overlay = None if project is None else ProjectOverlay(project, roster)

    order = overlay.chain if overlay and overlay.chain else links
    for role, seats in by_role.items():
        marked = _mark_trailing(seats, links)
        by_role[role] = _arrange(overlay.restrict(marked, config) if overlay else marked, order)
    config = overlay.over(config) if overlay else config
    chains = {
        role: [seat for seat in seats if not (seat.absence or seat.on_request)]
        for role, seats in by_role.items()
    }
    preferred, notes = _preferences(config, by_role, roster)
    secrets = {account.key for accounts in keys.values() for account in accounts}
    secrets |= {account.key for account in stored}
    return Lineup(
        config=config,
        roster=roster,
        order=list(order),
        seats=by_role,
        chains=chains,
        preferred=preferred,
        notes=[
            *_absentees(_entries_of_variable(environ) or config.providers or (), roster),
            *notes,
            *([overlay.note] if overlay and overlay.note else ()),
        ],
        warnings=[*keyring.warnings, *_unused_credentials(config, roster)],
        redactor=Redactor(secrets),
        network=network,
        child_environ=_without_secrets(environ, roster, secrets) | _proxy_variables(config),
        fingerprint=_fingerprint(config, chains),
    )


def _entries_of_variable(environ: Mapping[str, str]) -> list[ProviderSettings]:
    return [
        ProviderSettings(name=word)
        for word in variable(environ, PROVIDERS_VARIABLE).replace(",", " ").split()
    ]


def _chosen_by_variable(
    chain: dict[str, Link], environ: Mapping[str, str], roster: Roster
) -> dict[str, Link]:
    """SEARCH_FAILOVER_PROVIDERS sets the members and their order; the file still tunes them."""
    if not (entries := _entries_of_variable(environ)):
        return chain
    try:
        chosen = read_chain(entries, roster)
    except ConfigError as error:
        raise ConfigError.at(
            {PROVIDERS_VARIABLE: Mistake.SEVERAL(mistakes=list(error.places.values()))}
        ) from None
    for name, link in chosen.items():
        tuning = chain[name].settings.model_copy(update={"enabled": True} if link.named else {})
        chosen[name] = replace(link, settings=tuning, index=chain[name].index)
    return chosen


def _mark_trailing(seats: list[Seat], links: dict[str, Link]) -> list[Seat]:
    last = trailing([seat.engine for seat in seats], links, {seat.name for seat in seats if seat.disabled})
    return [replace(seat, trailing=True) if seat.name in last else seat for seat in seats]


def _arrange(seats: list[Seat], links: dict[str, Link]) -> list[Seat]:
    by_name = {seat.name: seat for seat in seats}
    names = in_order([seat.engine for seat in seats], links, {seat.name for seat in seats if seat.trailing})
    return [replace(by_name[name], placed=links[name].named) for name in names]


def _absentees(entries: Iterable[ProviderSettings], roster: Roster) -> list[Note]:
    wanted = (entry for entry in entries if entry.enabled is not False)
    names = dict.fromkeys(plain(name[:40]) for entry in wanted if (name := not_installed(entry, roster)))
    return [Remark.NOT_INSTALLED(engine=name, advice=how_to_install(name)) for name in list(names)[:5]]


def _preferences(
    config: Config, by_role: dict[Role, list[Seat]], roster: Roster
) -> tuple[dict[Role, str], list[Note]]:
    preferred: dict[Role, str] = {}
    notes = []
    for role, seats in by_role.items():
        if not (word := getattr(config.prefer, role)):
            continue
        name = roster.names.get(word)
        seat = next((seat for seat in seats if seat.name == name), None)
        if seat and (fix := seat.absence or (seat.on_request and Fix.ON_REQUEST())):
            notes.append(Remark.PREFERENCE_CANNOT_RUN(role=role, engine=name, fix=fix))
        elif seat:
            preferred[role] = seat.name
        elif name:
            notes.append(Remark.PREFERENCE_LACKS_ROLE(role=role, engine=name))
        else:
            notes.append(Remark.PREFERENCE_UNKNOWN(role=role, mistake=unknown_engine(word, roster.providers)))
    return preferred, notes


def _without_secrets(environ: Mapping[str, str], roster: Roster, secrets: set[str]) -> dict[str, str]:
    ours = {facts(provider).key_variable for provider in roster.providers.values()}
    return {
        name: value
        for name, value in environ.items()
        # The suffix covers the keys of engines that are not installed.
        if name not in ours
        and not name.upper().endswith("_API_KEY")
        and not name.startswith("SEARCH_FAILOVER_")
        and value.strip() not in secrets
    }


def _unused_credentials(config: Config, roster: Roster) -> list[Note]:
    known = {
        name
        for engine in roster.engines
        for name in (engine.key_variable, engine.base_url_variable, *engine.option_variables.values())
        if name
    }
    # A name is shown only if it looks like one: it could be a key in the wrong place.
    unknown = [name if name.isupper() else "an entry" for name in config.credentials if name not in known]
    return [Remark.CREDENTIAL_UNREAD(name=name[:40]) for name in unknown[:5]]


def _proxy_variables(config: Config) -> dict[str, str]:
    proxy = config.network.proxy
    return dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"), proxy) if proxy else {}


def _fingerprint(config: Config, chains: dict[Role, list[Seat]]) -> str:
    engines = [
        (seat.name, seat.base_url, seat.options, seat.retention)
        for seats in chains.values()
        for seat in seats
    ]
    return hashlib.sha256(
        ascii((engines, config.prefer, config.network.allow, config.defaults.max_output_chars)).encode()
    ).hexdigest()
