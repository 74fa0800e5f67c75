"""Outcomes in words, for the commands. It is apart from `terminal`, whose tables are slow to import."""

from search_failover import Step
from search_failover.hosting import Outcome, duration

OUTCOMES = {
    Outcome.OK: "answered",
    Outcome.NO_RESULTS: "found nothing",
    Outcome.FILTERED: "found nothing within the filters",
    Outcome.AUTH_FAILURE: "key rejected",
    Outcome.QUOTA_EXHAUSTED: "out of quota",
    Outcome.RATE_LIMITED: "rate limited",
    Outcome.TIMEOUT: "timed out",
    Outcome.NETWORK: "unreachable",
    Outcome.SERVER_ERROR: "server error",
    Outcome.REQUEST_ERROR: "could not serve this request",
    Outcome.THIN: "the page needs JavaScript",
    Outcome.BLOCKED: "blocked by the site",
    Outcome.NOT_FOUND: "no such page",
    Outcome.OVERTAKEN: "slow, so another answered first",
    Outcome.CANCELLED: "cancelled",
    Outcome.BUDGET_EXHAUSTED: "out of time",
    Outcome.QUOTA_LOCAL: "local limit reached",
    Outcome.LOCAL_RATE: "too many requests at once",
    Outcome.USAGE: "no credit left",
}


def reason(outcome: Outcome, *, keyless: bool) -> str:
    return "refused" if keyless and outcome is Outcome.AUTH_FAILURE else OUTCOMES[outcome]


def step(taken: Step) -> str:
    words = reason(taken.reason, keyless=taken.keyless)
    pause = f", paused for {duration(taken.pause_s)}" if taken.pause_s else ""
    if taken.skipped:
        return f"skipped, {words}{pause}"
    said = (taken.detail or "").replace(f"http_{taken.status}", f"HTTP {taken.status}", 1)
    return f"{words}{f' ({said})' if said not in ('', words) else ''} in {taken.elapsed_ms} ms{pause}"
