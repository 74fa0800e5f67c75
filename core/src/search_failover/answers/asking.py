"""Plans and runs one race, which identical calls in flight share."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar

from search_failover.answers import usage
from search_failover.config.resolved import ResolvedConfig
from search_failover.models.outcomes import Outcome
from search_failover.models.values import SKIPPED, Step
from search_failover.routing.flight import Job
from search_failover.routing.planner import Candidate, Need, plan
from search_failover.routing.race import Finish, Race, Trail
from search_failover.routing.runtime import Runtime

T = TypeVar("T")
_WINDING_UP_S = 0.1
_WORTH_ASKING_AGAIN_S = 1


@dataclass(frozen=True, slots=True)
class Session:
    """What one call works with, and when it must end."""

    runtime: Runtime
    resolved: ResolvedConfig
    deadline: float
    """On the event loop's clock."""
    use_cache: bool
    runs_on_s: float = 0
    """How long a request may outlast the call, so that a repeat of the call gets its answer."""


async def ask_engines(
    session: Session,
    need: Need,
    job: Job[T],
    identity: Hashable,
    keep: Callable[[Finish[T]], Awaitable[None]],
) -> Finish[T]:
    """`keep` is called once for each race, before any of the calls that share it goes on."""
    runtime, now = session.runtime, asyncio.get_running_loop().time

    def candidates() -> list[Candidate]:
        return plan(need, session.resolved, runtime.ledger, runtime.ledger.clock())

    async def race() -> tuple[Finish[T], float]:
        runtime.clients.warm_up()
        await runtime.ledger.mirror.refresh()
        planned = candidates()
        if await usage.recheck_default_limits(runtime, session.resolved, planned):
            planned = candidates()
        finish = await Race(
            runtime, session.resolved, planned, job, session.deadline, session.runs_on_s
        ).run()
        await keep(finish)
        return finish, session.deadline

    key = (identity, session.use_cache)
    if not (runtime.sharing.has(key) or session.runs_on_s):
        return (await runtime.sharing.share(key, race))[0]
    # The race keeps the deadline of the call that began it, which may be later or sooner than this one's.
    keeping = asyncio.get_running_loop().call_at(session.deadline, runtime.sharing.keep, key)
    if not session.runs_on_s:
        keeping.cancel()
    try:
        async with asyncio.timeout_at(session.deadline + _WINDING_UP_S):
            finish, its_deadline = await runtime.sharing.share(key, race)
    except TimeoutError:
        if session.runs_on_s:
            return Finish(trail=Trail(runs_on=True))
        late = [
            Step(provider=it.engine.name, outcome=SKIPPED + Outcome.BUDGET_EXHAUSTED) for it in candidates()
        ]
        return Finish(trail=Trail(late))
    finally:
        keeping.cancel()
    if finish.answer is None and its_deadline <= now() < session.deadline - _WORTH_ASKING_AGAIN_S:
        return await ask_engines(session, need, job, identity, keep)
    return finish
