"""Combines the config, the environment, the keys and the plugins into the engines that a call can use."""

import hashlib
import socket
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import get_args

from search_failover.config.accounts import Keyring, StoredAccount, digest
from search_failover.config.engines import ConfiguredEngine, configure_engine
from search_failover.config.files import blaming
from search_failover.config.model import Config, ProviderSettings
from search_failover.config.project import FILE, ProjectOverlay
from search_failover.config.providers import (
    ProviderEntry,
    default_order,
    in_order,
    not_installed,
    read_entries,
    trailing,
    unknown_engine,
    with_instances,
)
from search_failover.models.errors import ConfigError, InvalidRequest
from search_failover.models.notes import Fix, Mistake, Note, Remark
from search_failover.models.values import Role
from search_failover.net.policy import Policy
from search_failover.net.routes import NetworkSettings, Proxies
from search_failover.plugin.discovery import Registry, first_engine
from search_failover.text.plain import plain
from search_failover.text.redaction import Redactor
from search_failover.text.variables import variable

ROLES: tuple[Role, ...] = get_args(Role)
PROVIDERS_VARIABLE = "SEARCH_FAILOVER_PROVIDERS"
InstallAdvice = Callable[[str], Note]
"""Says how to install the engine of this name."""


@dataclass(frozen=True, slots=True, eq=False)
class ResolvedConfig:
    """The settings, keys and engines that are in effect. An edit to a file makes a new one."""

    config: Config
    registry: Registry
    order: list[str]
    """Every provider, in the configured order."""
    engines: dict[Role, list[ConfiguredEngine]]
    """Every engine of each role, in order, whether or not it can run."""
    automatic: dict[Role, list[ConfiguredEngine]]
    """The engines of each role that a call may use without naming them."""
    preferred: dict[Role, str]
    notes: list[Note]
    """Shown with every reply."""
    warnings: list[Note]
    """Shown in status, and when a call fails."""
    redactor: Redactor
    network: NetworkSettings
    child_environ: Mapping[str, str]
    install_advice: InstallAdvice
    fingerprint: str
    """Changes with any setting that can change an answer."""

    def find(self, name: str, *roles: Role) -> ConfiguredEngine | None:
        return next(
            (engine for role in roles or ROLES for engine in self.engines[role] if engine.name == name), None
        )

    def main_engine(self, word: str) -> ConfiguredEngine:
        """The first engine of the provider that a caller means by `word`."""
        engine = self.find(self.name_of("engine", word))
        assert engine
        return engine

    def name_of(self, argument: str, word: str) -> str:
        """The provider that a caller means by `word`."""
        word = word.strip().lower()
        if word not in self.registry.names:
            raise InvalidRequest(Mistake.AT(place=argument, mistake=unknown_engine(word, self.order)))
        return self.registry.names[word]

    def named_provider(self, word: str, *roles: Role, smart: bool) -> str:
        """The provider that a call names, if it can serve one of these roles."""
        name = self.name_of("provider", word)
        if not (engine := self.find(name, *roles)):
            able = [engine.name for role in roles for engine in self.automatic[role]] or "none"
            raise InvalidRequest(Mistake.LACKS_ROLE(engine=name, role=roles[0], able=able))
        if engine.absence:
            raise InvalidRequest(Mistake.CANNOT_RUN(engine=name, fix=engine.absence))
        if not smart and not engine.plugin.basic:
            raise InvalidRequest(Mistake.NOT_BASIC(engine=name))
        return name


def resolve_config(
    config: Config,
    installed: Registry,
    environ: Mapping[str, str],
    stored: list[StoredAccount],
    *,
    source: object,
    project: object,
    without: Collection[str],
    install_advice: InstallAdvice,
) -> ResolvedConfig:
    """Resolves a config. `source` names it in errors, and `project` is what the project's file holds."""
    keyring = Keyring(environ, config.credentials, stored)
    network = NetworkSettings(
        Proxies.of(config.network.proxy, environ), config.network.allow, config.network.contact
    )
    route_id = digest(
        ascii((socket.gethostname(), network.proxies.http, network.proxies.https, network.proxies.bypass))
    )
    variables = config.credentials | {
        name: value for name, value in environ.items() if variable(environ, name)
    }
    by_role: dict[Role, list[ConfiguredEngine]] = {role: [] for role in ROLES}
    with blaming(source):
        registry = with_instances(installed, config.providers)
        keys = {
            name: keyring.accounts(first_engine(provider)) for name, provider in registry.providers.items()
        }
        registry.providers = default_order(registry, {name for name, accounts in keys.items() if accounts})
        entries = _chosen_by_variable(read_entries(config.providers, registry), environ, registry)
        for name, entry in entries.items():
            for role, plugin in registry.providers[name].items():
                engine = configure_engine(
                    plugin,
                    entry,
                    config,
                    keys=keys[name],
                    environ=variables,
                    route_id=route_id,
                    is_instance=name in registry.instances,
                    disabled=Fix.STARTED_WITHOUT() if name in without else entry.why_off(plugin),
                )
                by_role[role].append(engine)
    by_role = {role: _ordered(engines, entries) for role, engines in by_role.items()}
    order, project_notes = list(entries), []
    if project is not None:
        with blaming(FILE):
            overlay = ProjectOverlay(project, config, registry)
        by_role = {role: overlay.apply(role, engines) for role, engines in by_role.items()}
        config, order, project_notes = overlay.config, list(overlay.entries or entries), overlay.notes
    automatic = {role: [it for it in engines if it.is_automatic] for role, engines in by_role.items()}
    preferred, notes = _preferences(config, by_role, registry)
    secrets = {account.key for accounts in keys.values() for account in accounts}
    secrets |= {account.key for account in stored}
    return ResolvedConfig(
        config=config,
        registry=registry,
        order=order,
        engines=by_role,
        automatic=automatic,
        preferred=preferred,
        notes=[
            *_notes_on_missing_engines(
                _entries_of_variable(environ) or config.providers or (), registry, install_advice
            ),
            *notes,
            *project_notes,
        ],
        warnings=[*keyring.warnings, *_unused_credentials(config, registry)],
        redactor=Redactor(secrets),
        network=replace(network, policy=Policy(config.policy.deny, config.policy.only)),
        child_environ=_without_secrets(environ, registry, secrets) | _proxy_variables(config),
        install_advice=install_advice,
        fingerprint=_fingerprint(config, automatic),
    )


def _entries_of_variable(environ: Mapping[str, str]) -> list[ProviderSettings]:
    return [
        ProviderSettings(name=word)
        for word in variable(environ, PROVIDERS_VARIABLE).replace(",", " ").split()
    ]


def _chosen_by_variable(
    entries: dict[str, ProviderEntry], environ: Mapping[str, str], registry: Registry
) -> dict[str, ProviderEntry]:
    """If SEARCH_FAILOVER_PROVIDERS is set, it chooses and orders the providers; the file still tunes them."""
    if not (listed := _entries_of_variable(environ)):
        return entries
    try:
        chosen = read_entries(listed, registry)
    except ConfigError as error:
        mistakes = Mistake.SEVERAL(mistakes=list(error.places.values()))
        raise ConfigError.at({PROVIDERS_VARIABLE: mistakes}) from None
    for name, entry in chosen.items():
        settings = entries[name].settings.model_copy(update={"enabled": True} if entry.named else {})
        chosen[name] = replace(entry, settings=settings, index=entries[name].index)
    return chosen


def _ordered(engines: list[ConfiguredEngine], entries: dict[str, ProviderEntry]) -> list[ConfiguredEngine]:
    """One role's engines in the order in which they are asked, with the trailing last resorts marked."""
    plugins = [engine.plugin for engine in engines]
    last = trailing(plugins, entries, off={engine.name for engine in engines if engine.disabled})
    by_name = {it.name: replace(it, trailing=True) if it.name in last else it for it in engines}
    return [by_name[name] for name in in_order(plugins, entries, last)]


def _notes_on_missing_engines(
    entries: Iterable[ProviderSettings], registry: Registry, advice: InstallAdvice
) -> list[Note]:
    wanted = (entry for entry in entries if entry.enabled is not False)
    names = dict.fromkeys(plain(name[:40]) for entry in wanted if (name := not_installed(entry, registry)))
    return [Remark.NOT_INSTALLED(engine=name, advice=advice(name)) for name in list(names)[:5]]


def _preferences(
    config: Config, by_role: dict[Role, list[ConfiguredEngine]], registry: Registry
) -> tuple[dict[Role, str], list[Note]]:
    preferred: dict[Role, str] = {}
    notes = []
    for role, engines in by_role.items():
        if not (word := getattr(config.prefer, role)):
            continue
        name = registry.names.get(word)
        engine = next((engine for engine in engines if engine.name == name), None)
        if engine and (fix := engine.absence or (engine.on_request and Fix.ON_REQUEST())):
            notes.append(Remark.PREFERENCE_CANNOT_RUN(role=role, engine=name, fix=fix))
        elif engine:
            preferred[role] = engine.name
        elif name:
            notes.append(Remark.PREFERENCE_LACKS_ROLE(role=role, engine=name))
        else:
            notes.append(
                Remark.PREFERENCE_UNKNOWN(role=role, mistake=unknown_engine(word, registry.providers))
            )
    return preferred, notes


def _without_secrets(environ: Mapping[str, str], registry: Registry, secrets: set[str]) -> dict[str, str]:
    ours = {first_engine(provider).key_variable for provider in registry.providers.values()}
    return {
        name: value
        for name, value in environ.items()
        # The suffix covers the keys of engines that are not installed.
        if name not in ours
        and not name.upper().endswith("_API_KEY")
        and not name.startswith("SEARCH_FAILOVER_")
        and value.strip() not in secrets
    }


def _unused_credentials(config: Config, registry: Registry) -> list[Note]:
    known = {
        name
        for engine in registry.engines
        for name in (engine.key_variable, engine.base_url_variable, *engine.option_variables.values())
        if name
    }
    # A name is shown only if it looks like one: it could be a key in the wrong place.
    unknown = [name if name.isupper() else "an entry" for name in config.credentials if name not in known]
    return [Remark.CREDENTIAL_UNREAD(name=name[:40]) for name in unknown[:5]]


def _proxy_variables(config: Config) -> dict[str, str]:
    proxy = config.network.proxy
    return dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"), proxy) if proxy else {}


def _fingerprint(config: Config, automatic: dict[Role, list[ConfiguredEngine]]) -> str:
    settings = [
        (engine.name, engine.base_url, engine.options, engine.retention)
        for engines in automatic.values()
        for engine in engines
    ]
    return hashlib.sha256(
        ascii(
            (settings, config.prefer, config.network.allow, config.policy, config.defaults.max_output_chars)
        ).encode()
    ).hexdigest()
