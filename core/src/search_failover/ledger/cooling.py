"""The rules for cooling after a failure. Pure: they are handed the time."""

from dataclasses import dataclass

from search_failover.config.seats import Seat
from search_failover.errors import EngineError
from search_failover.plugin.wire import seconds

TRANSIENT = frozenset({"timeout", "network", "server_error"})
ACCOUNT_FAULTS = frozenset({"auth_failure", "quota_exhausted", "rate_limited"})
PROBE_EVERY_S = 60
_REJECTED_KEY_S = 3600
_UNREACHABLE_S = 30
_LONGEST_S = 32 * 86400
_CLOCK_SKEW_S = 5


@dataclass(slots=True)
class Health:
    """The latest verdict on an account, an account in one role, or an engine in one role."""

    reason: str | None = None
    since: float = 0
    """When the failure was seen or, with no `reason`, when the last request that worked was sent."""
    until: float = 0
    named: bool = False
    """The provider itself named `until`."""
    probed: float = 0
    streak: int = 0
    last_error: str | None = None
    last_error_at: float = 0

    def left(self, now: float) -> float:
        return max(0, self.until - now) if self.reason and not self._from_the_future(now) else 0

    def probe_due(self, now: float) -> bool:
        return not self.named and abs(now - max(self.since, self.probed)) >= PROBE_EVERY_S

    def lift(self, sent_at: float, now: float) -> None:
        if not self._outdates(sent_at, now):
            self.reason, self.since, self.until, self.named, self.streak = None, sent_at, 0, False, 0

    def fail(self, error: EngineError, seat: Seat, sent_at: float, now: float) -> None:
        already_cooling = self.left(now) > 0
        named_wait = _named_wait(error)
        # A wait that the provider named holds whichever request brought it.
        if self._outdates(sent_at, now) and named_wait is None:
            return
        if error.outcome in TRANSIENT and not already_cooling:
            self.streak += 1
        until = now + _length(error, named_wait, seat, self.streak)
        self.last_error, self.last_error_at = error.detail or error.outcome, now
        better_informed = named_wait is not None and not self.named and error.outcome in TRANSIENT
        if until >= self.until or not already_cooling or better_informed:
            self.reason, self.until, self.named = error.outcome, until, named_wait is not None
        self.since = now

    def _outdates(self, sent_at: float, now: float) -> bool:
        return sent_at < self.since and not self._from_the_future(now)

    def _from_the_future(self, now: float) -> bool:
        return self.since > now + _CLOCK_SKEW_S


def _named_wait(error: EngineError) -> float | None:
    wait = seconds(error.retry_after)
    if error.outcome == "rate_limited":
        return wait
    # "Now" cannot be true of anything else, and no wait mends a rejected key.
    return wait if wait and error.outcome != "auth_failure" else None


def _length(error: EngineError, named_wait: float | None, seat: Seat, streak: int) -> float:
    stated = named_wait if named_wait is not None else seconds(error.cooldown)
    if error.outcome in ("auth_failure", "quota_exhausted"):
        usual = _REJECTED_KEY_S if error.outcome == "auth_failure" else seat.quota_retry_s
        return min(stated or usual, _LONGEST_S)
    usual = _UNREACHABLE_S if error.outcome in ("timeout", "network") else seat.cooldown_default_s
    doubled = usual * 2 ** min(max(streak - 1, 0), 20)
    return float(min(doubled if stated is None else stated, seat.cooldown_max_s))
