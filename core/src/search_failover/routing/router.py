"""The way into routing: it plans one request and runs its race, which identical requests share."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import TypeVar

from search_failover.models.outcomes import Outcome
from search_failover.models.values import SKIPPED, Step
from search_failover.routing import usage
from search_failover.routing.attempt import AskEngine
from search_failover.routing.planner import Candidate, RoutingRequest, plan
from search_failover.routing.race import Race, RaceResult
from search_failover.routing.runtime import CallContext

T = TypeVar("T")
CLEAN_UP_S = 0.1
"""How long a race may take, after its deadline, to record how it ended."""
_WORTH_ASKING_AGAIN_S = 1


async def route(
    call: CallContext,
    routing: RoutingRequest,
    *,
    key: Hashable,
    ask: AskEngine[T],
    save: Callable[[RaceResult[T]], Awaitable[None]],
) -> RaceResult[T]:
    """Call `ask` with one engine after another, until one answers.

    Calls with the same `key` share one race. `save` gets its result once, before any of them goes on.
    """
    runtime, now = call.runtime, asyncio.get_running_loop().time

    def candidates() -> list[Candidate]:
        return plan(routing, call.resolved, runtime.ledger, runtime.ledger.clock())

    async def race() -> tuple[RaceResult[T], float]:
        runtime.clients.warm_up()
        await runtime.ledger.records.refresh()
        planned = candidates()
        if await usage.recheck_default_limits(runtime, call.resolved, planned, call.deadline - now()):
            planned = candidates()
        result = await Race(call, routing, planned, ask).run()
        await save(result)
        return result, call.deadline

    flight_key = (key, call.use_cache)
    if not runtime.single_flight.has(flight_key):
        return (await runtime.single_flight.share(flight_key, race))[0]
    # The race has the deadline of the call that began it, which may be later or sooner than this one's.
    try:
        async with asyncio.timeout_at(call.deadline + call.overtime_s + CLEAN_UP_S):
            result, its_deadline = await runtime.single_flight.share(flight_key, race)
    except TimeoutError:
        late = SKIPPED + Outcome.BUDGET_EXHAUSTED
        return RaceResult(steps=[Step(provider=it.engine.name, outcome=late) for it in candidates()])
    if result.answer is None and its_deadline <= now() < call.deadline - _WORTH_ASKING_AGAIN_S:
        return await route(call, routing, key=key, ask=ask, save=save)
    return result
