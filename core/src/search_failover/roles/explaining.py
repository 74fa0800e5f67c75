"""Says in words why a call failed and what would fix it."""

from collections.abc import Iterable

from search_failover.config.lineup import Lineup
from search_failover.config.project import FILE
from search_failover.models import Step
from search_failover.routing.planner import Need, allows

_NETWORK = "could not be reached; check the network and any proxy"
_OUT_OF_TIME = "ran out of time; defaults.total_budget_ms sets how long a call may take"
_MEANINGS = {
    "no_results": "found nothing",
    "filtered": "found nothing within the domain filter; loosen it",
    "auth_failure": "rejected its key or login",
    "quota_exhausted": "is out of quota; top it up or add an account",
    "usage": "has no credit left; top it up or add an account",
    "quota_local": "reached its local limit",
    "rate_limited": "is rate limited; try again shortly",
    "local_rate": "had no free rate slot in time; try again shortly",
    "timeout": "timed out",
    "network": _NETWORK,
    "server_error": "failed on its side; try again shortly",
    "request_error": "could not serve this request",
    "budget_exhausted": _OUT_OF_TIME,
    "thin": "got only a shell for scripts",
    "blocked": "was blocked by the site",
    "not_found": "found that the page does not exist",
}


def why_no_answer(
    chain: list[Step], need: Need, lineup: Lineup, *, suggest_engines: bool = True
) -> list[str]:
    sentences = list(dict.fromkeys(_sentence(step, need, lineup) for step in chain))[:12]
    if not chain:
        sentences.append(f"No {need.role} engine is available.")
    if not need.smart:
        sentences.append("Smart search is off, so other engines are not used.")
    if suggest_engines:
        sentences += _engines_left_out(need, lineup, everything=not chain)
    return [*sentences, *lineup.warnings]


def limit_notes(chain: Iterable[Step]) -> list[str]:
    return [
        f"To go past the local limit of {name}, raise its quota.limit in the config, "
        f"or run `search-failover reset {name} --counts`."
        for name in dict.fromkeys(step.provider for step in chain if step.outcome == "skipped:quota_local")
    ]


def age_in_words(seconds: float) -> str:
    return f"{round(seconds / 3600)} hours" if seconds >= 7200 else f"{max(1, round(seconds / 60))} min"


def _sentence(step: Step, need: Need, lineup: Lineup) -> str:
    reason = step.outcome.removeprefix("skipped:")
    meaning, _, fix = _MEANINGS.get(reason, reason).partition("; ")
    engine = next(seat for seat in lineup.seats[need.role] if seat.name == step.provider).engine
    if reason == "auth_failure" and engine.key_variable:
        fix = f"check {engine.key_variable} or run `search-failover keys add {engine.name}`"
    resting = reason != step.outcome and reason not in ("quota_local", "local_rate", "usage")
    detail = step.detail and (f"resting for {step.detail}" if resting else step.detail)
    return f"{step.provider} {meaning}{f' ({detail})' if detail else ''}{f': {fix}' if fix else ''}."


def _engines_left_out(need: Need, lineup: Lineup, *, everything: bool) -> list[str]:
    absent = [seat for seat in lineup.seats[need.role] if seat.absence and allows(need, seat)]
    unset = [seat for seat in absent if not seat.disabled]
    keyed = [f"{seat.engine.key_variable} ({seat.name})" for seat in unset if seat.engine.key_variable]
    sentences = (
        [f"Missing keys: {', '.join(keyed)}; set one or run `search-failover keys add NAME`."]
        if keyed
        else []
    )
    if everything:
        others = [seat for seat in absent if seat.disabled or not seat.engine.key_variable]
        # Those that lack nothing are the nearest to running.
        others.sort(key=lambda seat: (bool(seat.unconfigured), FILE not in (seat.disabled or "")))
        sentences += [f"{seat.name} is out: {seat.absence}." for seat in others[:3]]
    return sentences
