"""Adds up the config, the environment, the keys and the plugins into what a call can use."""

import hashlib
import socket
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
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
from search_failover.config.engines import ConfiguredEngine, configure_engine
from search_failover.config.files import blaming
from search_failover.config.installing import how_to_install
from search_failover.config.instances import with_instances
from search_failover.config.keys import StoredAccount
from search_failover.config.model import Config, ProviderSettings
from search_failover.config.project import FILE, ProjectOverlay
from search_failover.models.errors import ConfigError, InvalidRequest
from search_failover.models.notes import Fix, Mistake, Note, Remark
from search_failover.models.values import Role
from search_failover.net.routes import NetworkSettings, Proxies
from search_failover.plugin.discovery import Roster, facts
from search_failover.text.plain import plain
from search_failover.text.redaction import Redactor
from search_failover.text.variables import variable

ROLES: tuple[Role, ...] = get_args(Role)
PROVIDERS_VARIABLE = "SEARCH_FAILOVER_PROVIDERS"


@dataclass(frozen=True, slots=True, eq=False)
class ResolvedConfig:
    """The settings, keys and plugins of one moment, added up. An edit to a file makes a new one."""

    config: Config
    roster: Roster
    order: list[str]
    """Every provider, in the configured order."""
    engines: dict[Role, list[ConfiguredEngine]]
    """Every engine of each role, in order, whether or not it can run."""
    chains: dict[Role, list[ConfiguredEngine]]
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

    def find(self, name: str, *roles: Role) -> ConfiguredEngine | None:
        return next(
            (engine for role in roles or ROLES for engine in self.engines[role] if engine.name == name), None
        )

    def main_engine(self, word: str) -> ConfiguredEngine:
        """The engine that speaks for the provider that a caller means by `word`."""
        engine = self.find(self.name_of("engine", word))
        assert engine
        return engine

    def name_of(self, argument: str, word: str) -> str:
        """The provider that a caller means by `word`."""
        word = word.strip().lower()
        if word not in self.roster.names:
            raise InvalidRequest(Mistake.AT(place=argument, mistake=unknown_engine(word, self.order)))
        return self.roster.names[word]

    def forced(self, word: str, *roles: Role, smart: bool) -> str:
        """The provider that a call forces, if it can serve one of these roles."""
        name = self.name_of("provider", word)
        if not (engine := self.find(name, *roles)):
            able = [engine.name for role in roles for engine in self.chains[role]] or "none"
            raise InvalidRequest(Mistake.LACKS_ROLE(engine=name, role=roles[0], able=able))
        if engine.absence:
            raise InvalidRequest(Mistake.CANNOT_RUN(engine=name, fix=engine.absence))
        if not smart and not engine.plugin.basic:
            raise InvalidRequest(Mistake.NOT_BASIC(engine=name))
        return name


def resolve_config(
    config: Config,
    installed: Roster,
    environ: Mapping[str, str],
    stored: list[StoredAccount],
    *,
    source: object,
    project: object = None,
    without: Collection[str] = (),
) -> ResolvedConfig:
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
    by_role: dict[Role, list[ConfiguredEngine]] = {role: [] for role in ROLES}
    with blaming(source):
        roster = with_instances(installed, config.providers)
        keys = {name: keyring.accounts(facts(provider)) for name, provider in roster.providers.items()}
        roster.providers = default_order(roster, {name for name, accounts in keys.items() if accounts})
        links = _chosen_by_variable(read_chain(config.providers, roster), environ, roster)
        for name, link in links.items():
            for role, plugin in roster.providers[name].items():
                engine = configure_engine(
                    plugin,
                    link,
                    config,
                    keys=keys[name],
                    environ=variables,
                    route=route,
                    is_instance=name in roster.instances,
                    disabled=Fix.STARTED_WITHOUT() if name in without else why_off(plugin, link),
                )
                by_role[role].append(engine)
    with blaming(FILE):
        overlay = None if project is None else ProjectOverlay(project, roster)

    order = overlay.chain if overlay and overlay.chain else links
    for role, engines in by_role.items():
        marked = _mark_trailing(engines, links)
        by_role[role] = _arrange(overlay.restrict(marked, config) if overlay else marked, order)
    config = overlay.over(config) if overlay else config
    chains = {
        role: [engine for engine in engines if not (engine.absence or engine.on_request)]
        for role, engines in by_role.items()
    }
    preferred, notes = _preferences(config, by_role, roster)
    secrets = {account.key for accounts in keys.values() for account in accounts}
    secrets |= {account.key for account in stored}
    return ResolvedConfig(
        config=config,
        roster=roster,
        order=list(order),
        engines=by_role,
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


def _mark_trailing(engines: list[ConfiguredEngine], links: dict[str, Link]) -> list[ConfiguredEngine]:
    last = trailing(
        [engine.plugin for engine in engines], links, {engine.name for engine in engines if engine.disabled}
    )
    return [replace(engine, trailing=True) if engine.name in last else engine for engine in engines]


def _arrange(engines: list[ConfiguredEngine], links: dict[str, Link]) -> list[ConfiguredEngine]:
    by_name = {engine.name: engine for engine in engines}
    names = in_order(
        [engine.plugin for engine in engines], links, {engine.name for engine in engines if engine.trailing}
    )
    return [replace(by_name[name], placed=links[name].named) for name in names]


def _absentees(entries: Iterable[ProviderSettings], roster: Roster) -> list[Note]:
    wanted = (entry for entry in entries if entry.enabled is not False)
    names = dict.fromkeys(plain(name[:40]) for entry in wanted if (name := not_installed(entry, roster)))
    return [Remark.NOT_INSTALLED(engine=name, advice=how_to_install(name)) for name in list(names)[:5]]


def _preferences(
    config: Config, by_role: dict[Role, list[ConfiguredEngine]], roster: Roster
) -> tuple[dict[Role, str], list[Note]]:
    preferred: dict[Role, str] = {}
    notes = []
    for role, engines in by_role.items():
        if not (word := getattr(config.prefer, role)):
            continue
        name = roster.names.get(word)
        engine = next((engine for engine in engines if engine.name == name), None)
        if engine and (fix := engine.absence or (engine.on_request and Fix.ON_REQUEST())):
            notes.append(Remark.PREFERENCE_CANNOT_RUN(role=role, engine=name, fix=fix))
        elif engine:
            preferred[role] = engine.name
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


def _fingerprint(config: Config, chains: dict[Role, list[ConfiguredEngine]]) -> str:
    facts = [
        (engine.name, engine.base_url, engine.options, engine.retention)
        for engines in chains.values()
        for engine in engines
    ]
    return hashlib.sha256(
        ascii((facts, config.prefer, config.network.allow, config.defaults.max_output_chars)).encode()
    ).hexdigest()
