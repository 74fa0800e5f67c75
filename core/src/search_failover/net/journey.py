"""What became of one attempt's requests on the wire, which the engine that made them cannot tell."""

from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(slots=True)
class Journey:
    """Set by whoever makes an attempt, and filled in by the transports."""

    begun: bool = False
    """A request was handed to a transport."""
    departed: bool = False
    """A request was written to a connection that leads to its server, so it may have arrived."""
    received_bytes: int = 0
    """Of response bodies, before they are decompressed."""


current_journey: ContextVar[Journey | None] = ContextVar("journey", default=None)


def journey_begun() -> Journey:
    """The current attempt's journey, with a request now on its way; outside an attempt, one nobody reads."""
    journey = current_journey.get() or Journey()
    journey.begun = True
    return journey
