"""The planner's policy for a race under way: when a costly engine may start, and what is tried again first.

It is pure. A costly engine is never a hedge, a spill or a way round a blip.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from search_failover.ledger.cooling import BLIP_S, may_pass_at_once, named_wait_of
from search_failover.ledger.holds import Hold, Leeway
from search_failover.models.errors import EngineError
from search_failover.models.outcomes import SEARCHED, TRANSIENT, Outcome
from search_failover.models.values import Step
from search_failover.routing.planner import Candidate

# A request that starts this close to the deadline would be counted, and then cut off.
LEAST_USEFUL_S = 0.25
SPILL_AFTER_S = 0.2
"""The longest wait for a rate slot while another free engine stands idle."""
_AS_GOOD_AS_SPENT_S = 120
_RETRIES_AT_S = (0.25, 0.75, 1.75, 3.25, 4.75)
_WORTH_WAITING = (Outcome.RATE_LIMITED, *TRANSIENT)


class Verdict(Enum):
    START = auto()
    NOT_YET = auto()
    NEEDLESS = auto()


@dataclass(frozen=True, slots=True)
class Standing:
    """How a race stands, as the engine whose turn has come sees it."""

    in_flight: bool
    waiting: Sequence[Candidate]
    """The others that will be asked in a moment, or would be if a burst had left them a rate slot."""
    ordinary_left: bool
    """Whether an engine other than a last resort is still in the queue, if only for a last try."""
    trail: Sequence[Step]
    read_on_machine: bool
    withheld_by_its_site: bool
    """The site's own API answered 404, as it does for a private page."""


def is_conditional(candidate: Candidate) -> bool:
    """Whether it needs a `verdict`. Any other engine starts when its turn comes."""
    return candidate.engine.costly or candidate.engine.plugin.role == "fetch"


def verdict(candidate: Candidate, standing: Standing) -> Verdict:
    engine, reasons = candidate.engine, {step.reason for step in standing.trail}
    if (
        engine.traits.renders
        and standing.read_on_machine
        and reasons.isdisjoint((Outcome.THIN, Outcome.BLOCKED))
    ):
        return Verdict.NEEDLESS
    if standing.withheld_by_its_site and not (engine.traits.on_machine or engine.traits.first_party):
        return Verdict.NEEDLESS
    if engine.costly and (
        standing.in_flight or any(other.rank < candidate.rank for other in standing.waiting)
    ):
        return Verdict.NOT_YET
    if engine.plugin.last_resort and Outcome.NO_RESULTS in reasons:
        # If every other engine finds nothing, it need not be paid to say the same.
        if standing.ordinary_left and engine.trailing:
            return Verdict.NOT_YET
        if not standing.ordinary_left and found_nothing(standing.trail):
            return Verdict.NEEDLESS
    return Verdict.START


def found_nothing(trail: Iterable[Step]) -> bool:
    """Whether the trail proves an empty answer: every engine in it searched, and had no results."""
    steps = list(trail)
    searched = {step.provider for step in steps if step.reason in SEARCHED}
    return any(step.reason is Outcome.NO_RESULTS for step in steps) and all(
        step.provider in searched for step in steps
    )


def first_leeway(candidate: Candidate) -> Leeway:
    if not candidate.hold:
        return Leeway.NONE
    return Leeway.BLIPS if candidate.spares_money else Leeway.RECHECK


def is_only_busy(hold: Hold) -> bool:
    """Whether an engine with no rate slot in time was passed over for a burst, which is no reason to pay."""
    return hold.left_s < _AS_GOOD_AS_SPENT_S


def worth_a_last_try(hold: Hold) -> bool:
    """Whether to ask a cooling engine after all, should nothing else be left."""
    return hold.reason in TRANSIENT and not hold.named


class Grace:
    """The few seconds after an engine's first setback in a call, within which it is asked again."""

    def __init__(self, candidate: Candidate, now: float, deadline: float) -> None:
        self._began = now
        # An engine that was already known to be down has had its chances.
        down = candidate.hold and not (candidate.hold.is_blip or candidate.hold.named)
        self._covers_blips = candidate.spares_money and not down
        room = deadline - now - LEAST_USEFUL_S
        self.ends = now + min(BLIP_S + 0.1, room / 2 if candidate.spares_money else room)

    def retry_at(self, setback: EngineError | Hold, now: float) -> float:
        """When to ask again; endless for never."""
        if isinstance(setback, Hold):
            reason, named, blip = setback.reason, setback.left_s if setback.named else None, setback.is_blip
        else:
            reason, named, blip = setback.outcome, named_wait_of(setback), may_pass_at_once(setback)
        upcoming = (moment for after_s in _RETRIES_AT_S if (moment := self._began + after_s) > now)
        if named is not None and reason in _WORTH_WAITING:
            moment = (
                now + named + 0.001
                if named >= _RETRIES_AT_S[0]
                else max(next(upcoming, math.inf), now + named)
            )
        else:
            moment = next(upcoming, math.inf) if blip and self._covers_blips else math.inf
        return moment if moment <= self.ends else math.inf
