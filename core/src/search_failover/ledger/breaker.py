"""The circuit breaker of an account or an engine. It is pure: every method is given the time.

Any failure starts a cooldown, during which the engine is asked after the healthy ones. The breaker is
open, and requests are denied, once there have been three transient failures over four seconds, or at once
if the provider refused the account or named a wait. Now and then it is half open, and lets one request
through.
"""

import math
from dataclasses import dataclass, replace

from search_failover.config.engines import ConfiguredEngine
from search_failover.ledger.counts import is_in_the_future, renews_in
from search_failover.models.errors import EngineError
from search_failover.models.outcomes import TRANSIENT, Outcome
from search_failover.plugin.wire import seconds

_FAILURES_TO_OPEN = 3
_FAILING_TO_OPEN_S = 4
_FAILURES_COUNT_FOR_S = 120
# Asking again costs little after a failure that shows at once, and much more after a timeout.
_HALF_OPEN_AFTER_QUICK_FAILURE_S = 5
_HALF_OPEN_EVERY_S = 60
_REJECTED_KEY_S = 3600
_UNREACHABLE_S = 30
_LONGEST_S = 32 * 86400


@dataclass(frozen=True, slots=True)
class Failure:
    """A failure that no success has followed. `status` reports it; routing never reads it."""

    outcome: str
    at: float
    recent_until: float = 0
    """After this time it is reported as "not checked since". A reset sets it to 0."""
    renews_at: float | None = None
    """For a spent quota, when the quota renews and the failure stops being reported."""

    @classmethod
    def spent(cls, outcome: Outcome, engine: ConfiguredEngine, now: float, wait: float | None) -> "Failure":
        """A spent quota. It renews after `wait` if the provider named one, or else with its window."""
        wait = wait or renews_in(engine.quota, now)
        return cls(outcome, now, renews_at=now + wait if wait < math.inf else None)

    @classmethod
    def offline(cls, now: float) -> "Failure":
        return cls(Outcome.NETWORK, now, now + _UNREACHABLE_S)


@dataclass(slots=True)
class CircuitBreaker:
    """The recent failures of one account or engine. The fields' names are part of the stored format."""

    reason: str | None = None
    """The outcome that began the cooldown, or None if the last request worked."""
    since: float = 0
    """When the last failure was seen or, with no `reason`, when the last request that worked was sent."""
    until: float = 0
    """When the cooldown ends."""
    named: bool = False
    """Whether the provider itself named `until`, as with a `Retry-After` header."""
    probed: float = 0
    """When the half-open breaker last let a request through."""
    streak: int = 0
    """How many cooldowns there have been in a row. Each is twice as long as the one before."""
    failures: int = 0
    """How many transient failures there have been in a row, the first of them at `failing_since`."""
    failing_since: float = 0
    last_error: str | None = None
    last_error_at: float = 0
    failure: Failure | None = None
    """Unlike `reason`, it outlasts a reset. Only a success clears it."""

    def __post_init__(self) -> None:
        if self.reason and not self.failure:  # Written by release 0.2.0 or earlier.
            self.failure = Failure(self.reason, self.since)

    def cooldown_left_s(self, now: float) -> float:
        return max(0, self.until - now) if self.reason and not is_in_the_future(self.since, now) else 0

    def is_open(self, now: float) -> bool:
        if not self.cooldown_left_s(now):
            return False
        if self.named or not self.failures:
            return True
        return (
            self.failures >= _FAILURES_TO_OPEN
            and self.since - self.failing_since >= _FAILING_TO_OPEN_S
            and now - self.since <= _FAILURES_COUNT_FOR_S
        )

    def is_half_open(self, now: float) -> bool:
        """Whether it is time to let one request through. It never is during a wait that was named."""
        quick = self.reason in (Outcome.SERVER_ERROR, Outcome.NETWORK)
        every_s = _HALF_OPEN_AFTER_QUICK_FAILURE_S if quick else _HALF_OPEN_EVERY_S
        return not self.named and abs(now - max(self.since, self.probed)) >= every_s

    def record_success(self, sent_at: float, now: float) -> None:
        if not self._has_newer_outcome(sent_at, now):
            self.reason, self.since, self.until, self.named = None, sent_at, 0, False
            self.streak = self.failures = 0
            self.failure = None

    def record_failure(
        self, error: EngineError, engine: ConfiguredEngine, sent_at: float, now: float
    ) -> None:
        already_cooling = self.cooldown_left_s(now) > 0
        named_wait = named_wait_of(error)
        # A wait that the provider named holds whichever request brought it.
        if self._has_newer_outcome(sent_at, now) and named_wait is None:
            return
        if error.outcome in TRANSIENT and not already_cooling:
            self.streak += 1
        if not self.failures or now - self.since > _FAILURES_COUNT_FOR_S:
            self.failures, self.failing_since = 0, now
        self.failures = self.failures + 1 if is_transient(error) else 0
        until = now + _cooldown_s(error, named_wait, engine, self.streak)
        self.last_error, self.last_error_at = error.detail or error.outcome, now
        better_informed = named_wait is not None and not self.named and error.outcome in TRANSIENT
        if until >= self.until or not already_cooling or better_informed:
            self.reason, self.until, self.named = error.outcome, until, named_wait is not None
        self.since = now
        if error.outcome is Outcome.QUOTA_EXHAUSTED:
            self.failure = Failure.spent(error.outcome, engine, now, named_wait)
        elif self.reason == error.outcome:
            self.failure = Failure(error.outcome, now)

    def after_reset(self, now: float) -> "CircuitBreaker":
        """The same record without its cooldown."""
        return CircuitBreaker(since=now, failure=self.failure and replace(self.failure, recent_until=0))

    def _has_newer_outcome(self, sent_at: float, now: float) -> bool:
        return sent_at < self.since and not is_in_the_future(self.since, now)


def is_transient(error: EngineError) -> bool:
    """Whether the next request might work: a timeout, a network or server error, or a 429, with no wait."""
    bare_429 = error.outcome is Outcome.RATE_LIMITED and seconds(error.cooldown) is None
    return (bare_429 or error.outcome in TRANSIENT) and named_wait_of(error) is None


def named_wait_of(error: EngineError) -> float | None:
    """The seconds that the provider asked us to wait, if it named a wait that can be believed."""
    wait = seconds(error.retry_after)
    if error.outcome is Outcome.RATE_LIMITED:
        return wait
    # Only a rate limit can be over in no time, and no wait mends a rejected key.
    return wait if wait and error.outcome is not Outcome.AUTH_FAILURE else None


def _cooldown_s(error: EngineError, named_wait: float | None, engine: ConfiguredEngine, streak: int) -> float:
    stated = named_wait if named_wait is not None else seconds(error.cooldown)
    if error.outcome in (Outcome.AUTH_FAILURE, Outcome.QUOTA_EXHAUSTED):
        usual = _REJECTED_KEY_S if error.outcome is Outcome.AUTH_FAILURE else engine.quota_retry_s
        return min(stated or usual, _LONGEST_S)
    unreachable = error.outcome in (Outcome.TIMEOUT, Outcome.NETWORK)
    usual = _UNREACHABLE_S if unreachable else engine.cooldown_default_s
    doubled = usual * 2 ** min(max(streak - 1, 0), 20)
    return float(min(doubled if stated is None else stated, engine.cooldown_max_s))
