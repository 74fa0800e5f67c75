"""Keeps daily totals of calls, requests and cost in the gateway's store, and reports on them.

A day's totals have a row for each engine and one for each token. They hold no query, URL or key.
"""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Literal

from search_failover import Attempt, Call, Gateway, hookimpl
from search_failover.hosting import Outcome, current_caller
from search_failover_hosts.counting import Totals, add_to_daily_totals

Grouping = Literal["engine", "token", "day"]
NO_ENGINE = "(none)"
"""The row of the calls that no engine answered."""
NO_TOKEN = "-"
"""The caller's name on a server that has no tokens."""
_SAVE_AFTER_S = 0.5
_FAILURES = {
    Outcome.AUTH_FAILURE,
    Outcome.QUOTA_EXHAUSTED,
    Outcome.RATE_LIMITED,
    Outcome.TIMEOUT,
    Outcome.NETWORK,
    Outcome.SERVER_ERROR,
}


def is_failure(attempt: Attempt) -> bool:
    """Whether the engine failed. Finding nothing is no failure, and nor is a page that its site refused."""
    return attempt.outcome in _FAILURES or (
        attempt.outcome == Outcome.REQUEST_ERROR and attempt.role != "fetch"
    )


class UsageRecorder:
    """A plugin that adds up what it observes, and saves that twice a second.

    Calls that come with no token are put under the name `interface`.
    """

    gateway: Gateway

    def __init__(self, interface: str) -> None:
        self._interface = interface
        self._unsaved: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(int))
        self._timer: asyncio.TimerHandle | None = None
        self._saving: set[asyncio.Task[None]] = set()

    @hookimpl
    def attempt_finished(self, attempt: Attempt) -> None:
        failed = is_failure(attempt)
        # An engine that could not be reached counts as one failed request.
        self._add(attempt.provider, requests=attempt.requests or failed, failures=failed, cost=attempt.cost)

    @hookimpl
    def call_finished(self, call: Call) -> None:
        self._add(
            call.provider or NO_ENGINE,
            calls=1,
            cached=call.outcome in ("cached", "stale"),
            rescued=call.rescued,
            failed_calls=call.outcome == "failed",
        )

    @hookimpl
    async def shutdown(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._start_saving()
        await asyncio.gather(*self._saving)

    def _add(self, engine: str, **amounts: float) -> None:
        by_engine = self._unsaved[f"engine/{engine}"]
        token = current_caller.get()
        by_token = self._unsaved[f"token/{self._interface if token in (None, NO_TOKEN) else token}"]
        for name, amount in amounts.items():
            if amount:
                by_engine[name] += amount
                by_token[name] += amount
        if not self._timer:
            self._timer = asyncio.get_running_loop().call_later(_SAVE_AFTER_S, self._start_saving)

    def _start_saving(self) -> None:
        task = asyncio.create_task(add_to_daily_totals(self.gateway, dict(self._unsaved)))
        self._unsaved.clear()
        self._timer = None
        self._saving.add(task)
        task.add_done_callback(self._saving.discard)


@dataclass(frozen=True, slots=True)
class Row:
    """The totals of one engine, token or day."""

    name: str
    calls: int = 0
    """Searches and fetches. For an engine, those that it answered."""
    requests: int = 0
    """Requests to engines, of which a call may make none or several."""
    failures: int = 0
    """The requests that failed."""
    cost: float = 0
    """An estimate, in US dollars."""
    rescued: int = 0
    """The calls that were answered after an earlier engine or account failed, was slow or was skipped."""
    cached: int = 0
    failed_calls: int = 0


def report(days: Mapping[date, Totals], by: Grouping) -> list[Row]:
    """A row for each day, oldest first; or for each engine or token, busiest first."""
    if by == "day":
        return [total({day: totals}, str(day)) for day, totals in days.items()]
    rows = [_row(name, amounts) for name, amounts in _add_up(days, by).items()]
    return sorted(rows, key=lambda row: (-row.requests, -row.calls, row.name))


def total(days: Mapping[date, Totals], name: str = "total") -> Row:
    return _row(name, sum(_add_up(days, "engine").values(), Counter[str]()))


def _add_up(days: Mapping[date, Totals], by: Grouping) -> dict[str, Counter[str]]:
    sums: dict[str, Counter[str]] = defaultdict(Counter)
    for totals in days.values():
        for row, amounts in totals.items():
            kind, _, name = row.partition("/")
            if kind == by:
                sums[name].update(amounts)
    return sums


def _row(name: str, amounts: Counter[str]) -> Row:
    counts = ("calls", "requests", "failures", "rescued", "cached", "failed_calls")
    return Row(name, cost=round(amounts["cost"], 6), **{it: round(amounts[it]) for it in counts})
