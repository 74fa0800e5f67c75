"""Says why a race gave no answer, or what its answer cost, and what the user can do about it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from search_failover.config.engines import ConfiguredEngine
from search_failover.config.resolved import ResolvedConfig
from search_failover.models.notes import Fix, Note, Phrase, Remark, Trouble
from search_failover.models.outcomes import ACCOUNT_FAULTS, SEARCHED, TRANSIENT, Outcome
from search_failover.models.values import PageRequest, Step
from search_failover.plugin.engine import FetchEngine, Quota
from search_failover.plugin.programs import ProgramEngine
from search_failover.plugin.results import safe_notes
from search_failover.routing.planner import RoutingRequest, allows
from search_failover.routing.race import RaceResult
from search_failover.routing.runtime import Runtime

_MOST_STEPS = 12
_MOST_ONE_BY_ONE = 2
_MOST_KEYS_LISTED = 3
_SAID_OF_SEVERAL = {
    Outcome.NO_RESULTS: Trouble.NO_RESULTS,
    Outcome.FILTERED: Trouble.FILTERED,
    Outcome.TIMEOUT: Trouble.TIMEOUT,
    Outcome.NETWORK: Trouble.NETWORK,
    Outcome.SERVER_ERROR: Trouble.SERVER_ERRORS,
}
_LIMITS = (Outcome.QUOTA_EXHAUSTED, Outcome.RATE_LIMITED, Outcome.QUOTA_LOCAL)
_RENEWALS_A_YEAR = {"daily": 365, "monthly": 12}


def why_no_answer(
    race: RaceResult[Any], routing: RoutingRequest, resolved: ResolvedConfig, *, suggest_engines: bool = True
) -> list[Note]:
    """The notes for a race that failed: what became of each engine, and what would help."""
    notes = [Remark.OFFLINE()] if race.offline else []
    notes += _troubles(race.steps[:_MOST_STEPS], routing, resolved)
    if not race.steps:
        notes.append(Remark.NO_ENGINE(role=routing.role))
    if not routing.smart:
        notes.append(Remark.SMART_OFF())
    if suggest_engines and not race.offline:
        notes += _engines_left_out(race, routing, resolved)
    return [*notes, *_advice(race, routing, resolved), *resolved.warnings]


def _advice(race: RaceResult[Any], routing: RoutingRequest, resolved: ResolvedConfig) -> Iterator[Note]:
    """What the fetch engines that may be told the URL have to say about its failure."""
    if race.offline or not isinstance(routing.request, PageRequest):
        return
    outcomes = {step.provider: str(step.reason) for step in race.steps}
    for engine in resolved.engines["fetch"]:
        assert isinstance(engine.plugin, FetchEngine)
        if not engine.absence and allows(replace(routing, provider=None), engine):
            with suppress(Exception):
                yield from safe_notes(engine.plugin.advice(routing.request.url, outcomes), resolved.redactor)


def spending_notes(race: RaceResult[Any], resolved: ResolvedConfig) -> list[Note]:
    """The notes that say that an engine was paid, or that a limit kept here held one back."""
    notes = [Remark.PAID_FALLBACK(engine=race.winner.provider)] if race.paid_fallback and race.winner else []
    limited = (
        step
        for step in race.steps
        if step.reason is Outcome.QUOTA_LOCAL and not _is_the_providers_own(step, resolved)
    )
    return [*notes, *(Remark.LOCAL_LIMIT(engine=step.provider) for step in limited)]


def standing_notes(resolved: ResolvedConfig, runtime: Runtime) -> list[Note]:
    """The notes that every reply carries while their cause lasts."""
    if outage := runtime.ledger.records.outage:
        return [*resolved.notes, Remark.STORE_OUTAGE(why=resolved.redactor.message(outage))]
    return resolved.notes


def _troubles(steps: list[Step], routing: RoutingRequest, resolved: ResolvedConfig) -> list[Note]:
    """A sentence for each failure. Engines that failed alike share one, as the steps have their details."""
    refusals = [step for step in steps if _is_keyless_refusal(step, routing, resolved)]
    refusals = refusals if len(refusals) > 1 else []
    notes = []
    for step in (step for step in steps if step not in refusals):
        alike = [other for other in steps if other.reason is step.reason]
        engines, details = list(dict.fromkeys(it.provider for it in alike)), [_detail(it) for it in alike]
        if step.reason not in _SAID_OF_SEVERAL or len(engines) <= _MOST_ONE_BY_ONE:
            notes.append(_trouble(step, routing, resolved))
        elif step is alike[0]:
            shared = details[0] if all(detail == details[0] for detail in details) else None
            notes.append(_SAID_OF_SEVERAL[step.reason](engine=engines, detail=shared))
    pauses = [
        Phrase.ENGINE_AND_PAUSE(
            engine=step.provider, pause=step.pause_s and Phrase.PAUSED(wait_s=step.pause_s)
        )
        for step in refusals
    ]
    return [*notes, Remark.KEYLESS_TURNED_AWAY(engines=pauses)] if pauses else notes


def _is_keyless_refusal(step: Step, routing: RoutingRequest, resolved: ResolvedConfig) -> bool:
    engine = resolved.find(step.provider, routing.role)
    # A program's login, or the user's own server, is mended in other ways.
    is_public = engine and engine.searches_the_public_web and not isinstance(engine.plugin, ProgramEngine)
    return bool(is_public) and step.keyless and step.reason in (*_LIMITS, Outcome.AUTH_FAILURE)


def _trouble(step: Step, routing: RoutingRequest, resolved: ResolvedConfig) -> Note:
    engine = resolved.find(step.provider, routing.role)
    assert engine
    kind, plugin = Trouble[step.reason.name], engine.plugin
    if step.keyless and not isinstance(plugin, ProgramEngine):
        if step.reason is Outcome.AUTH_FAILURE:
            kind = Trouble.KEYLESS_REFUSED if plugin.key_variable else Trouble.REFUSED
        elif plugin.key_variable and step.reason in _LIMITS:
            kind = Trouble.KEYLESS_LIMIT
    elif step.reason is Outcome.AUTH_FAILURE and plugin.key_variable:
        kind = Trouble.STORED_KEY_REJECTED if plugin.stored_keys_only else Trouble.KEY_REJECTED
    return kind(engine=step.provider, detail=_detail(step), variable=plugin.key_variable)


def _detail(step: Step) -> Note | str | None:
    if not step.pause_s or step.reason is Outcome.LOCAL_RATE:
        return step.detail
    if step.skipped and step.reason is not Outcome.QUOTA_LOCAL:
        return Phrase.PAUSED(wait_s=step.pause_s)
    # After any other failure an engine is still asked whenever nothing else is left.
    if step.reason not in (*ACCOUNT_FAULTS, Outcome.QUOTA_LOCAL):
        return step.detail
    return (
        Phrase.DETAIL_AND_PAUSE(detail=step.detail, wait_s=step.pause_s)
        if step.detail
        else Phrase.PAUSED(wait_s=step.pause_s)
    )


def _engines_left_out(race: RaceResult[Any], routing: RoutingRequest, resolved: ResolvedConfig) -> list[Note]:
    engines = [engine for engine in resolved.engines[routing.role] if allows(routing, engine)]
    absent = [engine for engine in engines if engine.absence]
    keys = [f"{engine.plugin.key_variable} ({engine.name})" for engine in absent if _lacks_only_a_key(engine)]
    refusing = {
        step.provider
        for step in race.steps
        if step.keyless and step.reason in (*_LIMITS, Outcome.AUTH_FAILURE, Outcome.LOCAL_RATE)
    }
    if sites := [it.plugin for it in engines if it.name in refusing and it.traits.first_party]:
        # Only the site's own key lifts its limit.
        return [Remark.SITE_KEY(engine=site.name) for site in sites if site.key_variable]
    if refusing and any(step.reason in SEARCHED for step in race.steps):
        return []  # The search was made, so other words would help more than a key.
    # Nor would a key help with a provider that is down or out of reach.
    broken = {step.provider for step in race.steps if step.reason in TRANSIENT}
    helpful = engines if refusing else absent if race.steps and len(keys) > _MOST_KEYS_LISTED else []
    if advice := best_free_key([engine for engine in helpful if engine.name not in broken]):
        return [advice]
    notes = [Remark.MISSING_KEYS(keys=keys)] if keys else []
    if not race.steps:
        others = [engine for engine in absent if not _lacks_only_a_key(engine)]
        # Those that lack nothing are the nearest to running.
        others.sort(key=lambda engine: (bool(engine.unconfigured), not _left_out_by_project(engine)))
        notes += [Remark.ENGINE_OUT(engine=engine.name, fix=engine.absence) for engine in others[:3]]
    return notes


def best_free_key(engines: list[ConfiguredEngine]) -> Note | None:
    """Advice to get the free key that would bring the most searches in a year, if an engine lacks one."""

    def yearly(quota: Quota) -> float:
        return (quota.limit or 0) * _RENEWALS_A_YEAR.get(quota.type, 1)

    keyless = [
        engine
        for engine in engines
        if engine.plugin.key_variable
        and not (engine.disabled or engine.costly or engine.on_request or engine.traits.first_party)
        if not any(account.key for account in engine.accounts)
    ]
    if not (best := max(keyless, key=lambda engine: yearly(engine.plugin.quota), default=None)):
        return None
    return Remark.BEST_FREE_KEY(engine=best.name, url=best.plugin.key_url, variable=best.plugin.key_variable)


def _lacks_only_a_key(engine: ConfiguredEngine) -> bool:
    return (
        not engine.disabled and engine.unconfigured is not None and engine.unconfigured.kind is Fix.NEEDS_KEY
    )


def _left_out_by_project(engine: ConfiguredEngine) -> bool:
    return engine.disabled is not None and engine.disabled.kind in (
        Fix.PROJECT_LEAVES_OUT,
        Fix.PROJECT_WOULD_PROMOTE,
    )


def _is_the_providers_own(step: Step, resolved: ResolvedConfig) -> bool:
    """Whether the limit is the provider's for keyless use, which raising ours would not lift."""
    engine = resolved.find(step.provider)
    return bool(engine and step.keyless and engine.plugin.key_variable and engine.quota_is_default)
