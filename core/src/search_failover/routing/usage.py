"""Usage look-ups, which ask a provider how much of an account's allowance is left."""

import asyncio
from collections.abc import Callable, Iterable

from search_failover.config.accounts import Account
from search_failover.config.engines import ConfiguredEngine
from search_failover.config.resolved import ResolvedConfig
from search_failover.models.errors import EngineError, NetworkError, ServerError
from search_failover.models.outcomes import Outcome
from search_failover.models.values import Usage
from search_failover.plugin.engine import Engine, offers_usage
from search_failover.plugin.results import safe_error, safe_usage
from search_failover.routing.planner import Candidate
from search_failover.routing.runtime import Runtime

_AT_ONCE_PER_ENGINE = 4
_LOOK_EVERY_S = 15
_RECHECK_EVERY_S = 3600
_RECHECK_TIMEOUT_S = 2


async def keep_refreshing(current: Callable[[], tuple[Runtime, ResolvedConfig]]) -> None:
    """Look up each account whenever `usage.refresh_minutes` have passed, until cancelled."""
    # The call that started this gets the machine to itself first.
    await asyncio.sleep(1)
    while True:
        runtime, resolved = current()
        if minutes := resolved.config.usage.refresh_minutes:
            await refresh(runtime, resolved, older_than_s=minutes * 60)
        await asyncio.sleep(min(_LOOK_EVERY_S, max(minutes * 60, 1)) if minutes else _LOOK_EVERY_S)


async def refresh(runtime: Runtime, resolved: ResolvedConfig, *, older_than_s: float = 0) -> None:
    """Look up every account that is in use, as often as its provider allows."""
    await runtime.ledger.records.refresh()
    engines = (engine for engines in resolved.engines.values() for engine in engines if not engine.absence)
    await _refresh(runtime, resolved, engines, older_than_s)


async def look_up_now(
    runtime: Runtime, resolved: ResolvedConfig, engine: ConfiguredEngine, account: Account
) -> Outcome:
    """Look up one account for a user who is waiting, however lately it was last asked."""
    await runtime.ledger.claim_lookup(account, 0)
    return await _ask_and_record(runtime, resolved, engine, account, 0)


async def recheck_default_limits(
    runtime: Runtime, resolved: ResolvedConfig, candidates: list[Candidate], time_left_s: float
) -> bool:
    """Before a free tier's limit keeps an account out, ask whether more is paid for.

    Returns True if it waited for the answer, which it does only when no other free engine is healthy.
    A command or a script makes no look-ups in the background, and would never learn of a paid plan.
    """
    limited = (it.engine for it in candidates if it.denial and it.denial.reason is Outcome.QUOTA_LOCAL)
    now = runtime.ledger.clock()
    engines = [
        engine
        for engine in limited
        if engine.quota_is_default and not engine.quota.per_role and offers_usage(engine.plugin)
        if any(
            it.key and abs(now - runtime.ledger.account(it).snapshot.asked_at) >= _RECHECK_EVERY_S
            for it in engine.accounts
        )
    ]
    if not engines:
        return False
    looking = runtime.background.spawn(_refresh(runtime, resolved, engines, _RECHECK_EVERY_S))
    if any(not (it.denial or it.engine.costly) for it in candidates):
        return False
    await asyncio.wait([looking], timeout=min(_RECHECK_TIMEOUT_S, time_left_s / 4))
    return True


async def _refresh(
    runtime: Runtime, resolved: ResolvedConfig, engines: Iterable[ConfiguredEngine], older_than_s: float
) -> None:
    async with asyncio.TaskGroup() as lookups:
        for engine in {engine.name: engine for engine in engines if offers_usage(engine.plugin)}.values():
            at_once = asyncio.Semaphore(_AT_ONCE_PER_ENGINE)
            interval_s = max(older_than_s, engine.plugin.usage_interval_s)
            for account in engine.accounts:
                if account.key or not engine.plugin.key_variable:
                    lookups.create_task(
                        _refresh_account(runtime, resolved, engine, account, interval_s, at_once)
                    )


async def _refresh_account(
    runtime: Runtime,
    resolved: ResolvedConfig,
    engine: ConfiguredEngine,
    account: Account,
    interval_s: float,
    at_once: asyncio.Semaphore,
) -> None:
    async def claim_and_ask() -> None:
        async with at_once:
            if await runtime.ledger.claim_lookup(account, interval_s):
                await _ask_and_record(runtime, resolved, engine, account, interval_s)

    # A refresh that the user asked for joins one under way, rather than returning before it.
    await runtime.single_flight.share(("usage", account.id), claim_and_ask)


async def _ask_and_record(
    runtime: Runtime, resolved: ResolvedConfig, engine: ConfiguredEngine, account: Account, interval_s: float
) -> Outcome:
    asked_at = runtime.ledger.clock()
    usage = await _look_up(runtime, resolved, engine, account, _retriable(engine.plugin, interval_s))
    await runtime.ledger.record_usage(engine, account, asked_at, usage)
    return usage.outcome if isinstance(usage, EngineError) else Outcome.OK


def _retriable(engine: Engine, interval_s: float) -> tuple[type[EngineError], ...]:
    """The errors after which a look-up is repeated. Where look-ups are rationed, a repeat must fit too."""
    rationed = engine.usage_interval_s > Engine.usage_interval_s
    return (
        (NetworkError,)
        if rationed and interval_s < 2 * engine.usage_interval_s
        else (NetworkError, ServerError)
    )


async def _look_up(
    runtime: Runtime,
    resolved: ResolvedConfig,
    engine: ConfiguredEngine,
    account: Account,
    retriable: tuple[type[EngineError], ...],
) -> Usage | EngineError:
    async def ask() -> Usage:
        try:
            async with asyncio.timeout(engine.timeout_s):
                reported = await engine.plugin.usage(runtime.context(resolved, engine, account))
        except Exception as raised:
            raise safe_error(raised, resolved.redactor) from None
        if not (usage := safe_usage(reported, resolved.redactor)):
            raise ServerError("invalid_response")
        return usage

    import stamina  # slow to import, and only needed once a look-up is due

    try:
        async for retry in stamina.retry_context(on=retriable, attempts=2, wait_initial=0.2, wait_jitter=0.2):
            with retry:
                usage = await ask()
    except EngineError as error:
        return error
    return usage
