"""Looks up what providers report about each account."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress

from search_failover.config.accounts import Account
from search_failover.config.lineup import Lineup
from search_failover.config.seats import Seat
from search_failover.models.errors import EngineError, NetworkError, ServerError
from search_failover.models.outcomes import Outcome
from search_failover.models.values import Usage
from search_failover.plugin.engine import Engine, offers_usage
from search_failover.plugin.failures import safe_error, safe_usage
from search_failover.routing.planner import Candidate
from search_failover.routing.runtime import Runtime

_AT_ONCE_PER_ENGINE = 4
_LOOK_EVERY_S = 15
_RECHECK_EVERY_S = 3600
_RECHECK_PATIENCE_S = 2


async def keep_refreshing(current: Callable[[], tuple[Runtime, Lineup]]) -> None:
    # The call that started this gets the machine to itself first.
    await asyncio.sleep(1)
    while True:
        runtime, lineup = current()
        if minutes := lineup.config.usage.refresh_minutes:
            await refresh(runtime, lineup, older_than_s=minutes * 60)
        await asyncio.sleep(min(_LOOK_EVERY_S, max(minutes * 60, 1)) if minutes else _LOOK_EVERY_S)


async def refresh(runtime: Runtime, lineup: Lineup, *, older_than_s: float = 0) -> None:
    await runtime.ledger.mirror.refresh()
    seats = (seat for seats in lineup.seats.values() for seat in seats if not seat.absence)
    await _refresh(runtime, lineup, seats, older_than_s)


async def look_up_now(runtime: Runtime, lineup: Lineup, seat: Seat, account: Account) -> Outcome:
    """For a user who is waiting to hear about this one account, however lately it was asked."""
    await runtime.ledger.claim_lookup(account, 0)
    return await _ask_and_record(runtime, lineup, seat, account, 0)


async def recheck_default_limits(runtime: Runtime, lineup: Lineup, candidates: Iterable[Candidate]) -> bool:
    """Before a free tier's limit keeps an account out, ask whether more is paid for. True if any was asked.

    A command or a script makes no look-ups in the background, and would never learn of a paid plan.
    """
    limited = (it.seat for it in candidates if it.hold and it.hold.reason is Outcome.QUOTA_LOCAL)
    now = runtime.ledger.clock()
    seats = [
        seat
        for seat in limited
        if seat.quota_is_default and not seat.quota.per_role and offers_usage(seat.engine)
        if any(
            it.key and abs(now - runtime.ledger.account(it).snapshot.asked_at) >= _RECHECK_EVERY_S
            for it in seat.accounts
        )
    ]
    if seats:
        with suppress(TimeoutError):
            looking = runtime.background.spawn(_refresh(runtime, lineup, seats, _RECHECK_EVERY_S))
            await asyncio.wait_for(asyncio.shield(looking), _RECHECK_PATIENCE_S)
    return bool(seats)


async def _refresh(runtime: Runtime, lineup: Lineup, seats: Iterable[Seat], older_than_s: float) -> None:
    async with asyncio.TaskGroup() as lookups:
        for seat in {seat.name: seat for seat in seats if offers_usage(seat.engine)}.values():
            crowd = asyncio.Semaphore(_AT_ONCE_PER_ENGINE)
            interval_s = max(older_than_s, seat.engine.usage_interval_s)
            for account in seat.accounts:
                if account.key or not seat.engine.key_variable:
                    lookups.create_task(_refresh_account(runtime, lineup, seat, account, interval_s, crowd))


async def _refresh_account(
    runtime: Runtime,
    lineup: Lineup,
    seat: Seat,
    account: Account,
    interval_s: float,
    crowd: asyncio.Semaphore,
) -> None:
    async def claim_and_ask() -> None:
        async with crowd:
            if await runtime.ledger.claim_lookup(account, interval_s):
                await _ask_and_record(runtime, lineup, seat, account, interval_s)

    # A refresh that the user asked for joins one under way, rather than returning before it.
    await runtime.sharing.share(("usage", account.id), claim_and_ask)


async def _ask_and_record(
    runtime: Runtime, lineup: Lineup, seat: Seat, account: Account, interval_s: float
) -> Outcome:
    asked_at = runtime.ledger.clock()
    usage = await _look_up(runtime, lineup, seat, account, _retriable(seat.engine, interval_s))
    await runtime.ledger.saw_usage(seat, account, asked_at, usage)
    return usage.outcome if isinstance(usage, EngineError) else Outcome.OK


def _retriable(engine: Engine, interval_s: float) -> tuple[type[EngineError], ...]:
    """A retry that reaches a provider who rations look-ups must fit in the ration too."""
    rationed = engine.usage_interval_s > Engine.usage_interval_s
    return (
        (NetworkError,)
        if rationed and interval_s < 2 * engine.usage_interval_s
        else (NetworkError, ServerError)
    )


async def _look_up(
    runtime: Runtime, lineup: Lineup, seat: Seat, account: Account, retriable: tuple[type[EngineError], ...]
) -> Usage | EngineError:
    async def ask() -> Usage:
        try:
            async with asyncio.timeout(seat.timeout_s):
                reported = await seat.engine.usage(runtime.context(lineup, seat, account))
        except Exception as raised:
            raise safe_error(raised, lineup.redactor) from None
        if not (usage := safe_usage(reported, lineup.redactor)):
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
