"""Looks up what providers report about each account, away from any search's path."""

import asyncio
import math
from collections.abc import Callable

from search_failover.config.accounts import Account
from search_failover.config.lineup import Lineup
from search_failover.config.seats import Seat
from search_failover.errors import EngineError, NetworkError, ServerError
from search_failover.models import Usage
from search_failover.plugin.engine import Engine
from search_failover.routing.runtime import Runtime, safe_error

_AT_ONCE_PER_ENGINE = 4
_LOOK_EVERY_S = 15


def offers_usage(engine: Engine) -> bool:
    return type(engine).usage is not Engine.usage


async def keep_refreshing(current: Callable[[], tuple[Runtime, Lineup]]) -> None:
    # The call that started this gets the machine to itself first.
    await asyncio.sleep(1)
    while True:
        runtime, lineup = current()
        if minutes := lineup.config.usage.refresh_minutes:
            await refresh(runtime, lineup, older_than_s=minutes * 60)
        await asyncio.sleep(min(_LOOK_EVERY_S, max(minutes * 60, 1)) if minutes else _LOOK_EVERY_S)


async def refresh(runtime: Runtime, lineup: Lineup, *, older_than_s: float = 0) -> None:
    seats = {
        seat.name: seat for chain in lineup.chains.values() for seat in chain if offers_usage(seat.engine)
    }
    await runtime.ledger.mirror.refresh()
    async with asyncio.TaskGroup() as lookups:
        for seat in seats.values():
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
    ledger = runtime.ledger

    async def claim_and_ask() -> None:
        async with crowd:
            if await ledger.claim_lookup(account, interval_s):
                asked_at = ledger.clock()
                usage = await _look_up(runtime, lineup, seat, account, _retriable(seat.engine, interval_s))
                await ledger.saw_usage(account, asked_at, usage)

    # A refresh that the user asked for joins one under way, rather than returning before it.
    await runtime.merger.share(("usage", account.id), claim_and_ask)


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
                return Usage.model_validate(await seat.engine.usage(runtime.context(lineup, seat, account)))
        except Exception as raised:
            raise safe_error(raised, lineup) from None

    import stamina  # slow to import, and only needed once a look-up is due

    try:
        async for retry in stamina.retry_context(on=retriable, attempts=2, wait_initial=0.2, wait_jitter=0.2):
            with retry:
                usage = await ask()
    except EngineError as error:
        return error
    if not all(math.isfinite(figure or 0) for figure in (usage.used, usage.limit, usage.balance)):
        return ServerError("invalid_response")
    texts = {name: getattr(usage, name) for name in ("unit", "plan", "detail")}
    return usage.model_copy(
        update={name: lineup.redactor.message(text) for name, text in texts.items() if text}
    )
