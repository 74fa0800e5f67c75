"""Finds out what `doctor` reports."""

import asyncio
import os
import platform
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from search_failover import (
    CallFailed,
    ConfigError,
    Gateway,
    ProviderStatus,
    RoleStatus,
    Status,
    Step,
    __version__,
)
from search_failover.hosting import Condition, Fix, Note, Remark, variable
from search_failover_hosts.accounts.catalogue import not_installed
from search_failover_hosts.accounts.keeping import key_file, status_despite_config
from search_failover_hosts.accounts.verdict import Verdict, verdict_on, web_engines
from search_failover_hosts.install.advice import how_to_install, shell_command
from search_failover_hosts.notes import Advice

_LIVE_QUERY = "python programming language"


class Finding(BaseModel):
    level: Literal["error", "warning"] = "warning"
    problem: str
    fix: str | None = None


class RoleReport(BaseModel):
    chain: dict[str, RoleStatus]
    """Who would be asked now, in order."""
    out: dict[str, str]
    """Every other installed engine, with the reason and the fix."""


class Trial(BaseModel):
    engine: str
    ok: bool
    results: int
    steps: list[Step]


class DoctorReport(BaseModel):
    version: str = __version__
    python: str = platform.python_version()
    config_file: Path
    config_source: str | None = None
    config_error: str | None = None
    key_file: Path
    key_file_mode: str | None = None
    store: str | None = None
    proxy: str | None = None
    network_allow: list[str] = []
    verdict: Verdict | None = None
    searchers: list[str] = []
    """The search engines that are not out now."""
    next_step: str | None = None
    roles: dict[str, RoleReport] = {}
    findings: list[Finding] = []
    live: list[Trial] | None = None


async def diagnose(gateway: Gateway, *, live: bool) -> DoctorReport:
    files = gateway.locations
    report = DoctorReport(
        config_file=files.config.absolute(), key_file=files.keys, key_file_mode=_mode(files.keys)
    )
    report.findings += _exposed(files.keys, "The key file")
    try:
        status = await status_despite_config(gateway)
    except ConfigError as error:  # The key file itself is broken.
        report.config_error = str(error)
        return report
    report.config_error, report.verdict = status.config.error, verdict_on(status)
    report.findings += _wanted_but_absent(gateway, broken=bool(report.config_error))
    for name, problem in (status.plugin_errors or {}).items():
        report.findings.append(
            Finding(problem=f"Broken plugin {name}: {problem}", fix="Upgrade or remove it.")
        )
    report.findings += map(_finding, status.config.notes)
    if report.config_error:
        return report

    if live:
        report.live = await _try_each(gateway, status)
        status = await gateway.status()
        report.verdict = verdict_on(status)
    config = gateway.config
    report.config_source, report.proxy = status.config.source, status.network.proxy
    report.store = without_credentials(config.store) if config.store else str(files.ledger)
    report.network_allow = [str(network) for network in config.network.allow]
    report.roles = {role: _role(role, chain, status) for role, chain in status.chains.items()}
    if config.credentials:
        report.findings += _exposed(files.config, "The config holds keys and")
    report.findings += _rejected_keys(status)
    report.next_step = str(status.next_step) if status.next_step else None
    report.findings += _engines_out(status)
    report.searchers = [name for name in web_engines(status) if name not in report.verdict.out]
    return report


def _finding(warning: Note) -> Finding:
    if warning.kind is Remark.NOT_INSTALLED:
        problem = f"{warning.facts['engine']} is not installed. The config lists it."
        return Finding(problem=problem, fix=str(warning.facts["advice"]))
    return Finding(problem=str(warning))


def reset_advice(provider: ProviderStatus) -> str | None:
    """Advice on ending the cooldown of an engine or its accounts, if there is one."""
    if not provider.in_use:
        return None
    conditions = {it.condition for it in provider.roles.values()} | {it.condition for it in provider.accounts}
    reset = f"search-failover reset {provider.name}"
    if Condition.AT_LIMIT in conditions:
        return (
            f"To go past the local limit of {provider.name}, raise its quota.limit or run `{reset} --counts`."
        )
    if Condition.SPENT in conditions:
        return f"After a top-up, `{reset}` brings {provider.name} back."
    return f"To try {provider.name} again now, run `{reset}`." if Condition.COOLING in conditions else None


def _engines_out(status: Status) -> Iterator[Finding]:
    verdict = verdict_on(status)
    if verdict.level == "error":
        yield Finding(level="error", problem="No engine can search.")
    engines = {it.name: it for it in status.providers if it.name in verdict.out}
    conditions = {name: provider.roles["search"].condition for name, provider in engines.items()}
    if unreachable := [name for name, condition in conditions.items() if condition is Condition.FAILING]:
        problem = f"The last search could not reach {', '.join(unreachable)}."
        yield Finding(problem=problem, fix="Check this machine's network and proxy.")
    for name, condition in conditions.items():
        if condition not in (Condition.REJECTED, Condition.FAILING):
            why = "is paused after a failure" if condition is Condition.COOLING else "has spent its quota"
            yield Finding(problem=f"{name} {why}.", fix=reset_advice(engines[name]))


def _role(role: str, chain: list[str], status: Status) -> RoleReport:
    engines = {
        provider.name: state
        for provider in status.providers
        for name, state in provider.roles.items()
        if name == role
    }
    on_request = {provider.name for provider in status.providers if provider.on_request}
    return RoleReport(
        chain={name: engines[name] for name in chain},
        out={
            name: state.fix or str(Fix.ON_REQUEST() if name in on_request else Advice.SMART_OFF())
            for name, state in engines.items()
            if name not in chain
        },
    )


def _mode(path: Path) -> str | None:
    # Windows has access lists instead, and the user's own folders are private by default.
    return f"{stat.S_IMODE(path.stat().st_mode):04o}" if os.name == "posix" and os.path.isfile(path) else None  # noqa: PTH113


def _exposed(path: Path, subject: str) -> Iterator[Finding]:
    if (mode := _mode(path)) and not mode.endswith("00"):
        fix = f"Run: {shell_command('chmod', '600', str(path))}"
        yield Finding(problem=f"{subject} is open to other users (mode {mode}).", fix=fix)


def _wanted_but_absent(gateway: Gateway, *, broken: bool) -> Iterator[Finding]:
    stored = {account.engine for account in key_file(gateway).accounts()}
    variables = {**({} if broken else gateway.config.credentials), **os.environ}
    for extra in not_installed(gateway.engines):
        spellings = (extra.name, *extra.aliases)
        if stored.intersection(spellings):
            sign = "The key file has a key for it"
        elif variable(variables, extra.variable):
            sign = f"{extra.variable} is set"
        else:
            continue
        yield Finding(problem=f"{extra.name} is not installed. {sign}.", fix=str(how_to_install(extra.name)))


def _rejected_keys(status: Status) -> Iterator[Finding]:
    for provider in status.providers:
        for account in provider.accounts:
            if account.origin == "keyless" or account.condition is not Condition.REJECTED:
                continue
            edit = shell_command("search-failover", "keys", "edit", provider.name, "--label", account.label)
            since = "; it has not been checked since" if account.failure else ""
            yield Finding(
                problem=f"{provider.name} rejected the key of {account.label!r}{since}.",
                fix=f"Run: {edit}" if account.origin == "file" else f"Correct {provider.credential_env}.",
            )


def without_credentials(url: str) -> str:
    scheme, _, rest = url.partition("://")
    return f"{scheme}://{rest.rpartition('@')[2].partition('?')[0]}"


async def _try_each(gateway: Gateway, status: Status) -> list[Trial]:
    """Only engines that are in a chain: any other is one that the user has not enabled."""
    sources = dict.fromkeys(web_engines(status), "web") | {
        name: "x" for name in status.chains["social"] if name not in status.chains["search"]
    }

    async def attempt(name: str) -> Trial:
        try:
            reply = await gateway.search(_LIVE_QUERY, provider=name, source=sources[name], max_results=3)
            meta, found = reply.meta, len(reply.results)
        except CallFailed as failure:
            meta, found = failure.reply.meta, 0
        steps = [*meta.fallback_chain, *filter(None, [meta.winner])]
        return Trial(engine=name, ok=found > 0, results=found, steps=steps)

    return list(await asyncio.gather(*map(attempt, sources)))
