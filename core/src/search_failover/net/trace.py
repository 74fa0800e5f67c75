"""A record of what one attempt's requests did on the network, which the engine that made them cannot see."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(slots=True)
class RequestTrace:
    """Whoever makes an attempt puts one in `current_trace`, and the transport fills it in."""

    started: bool = False
    """A request was handed to the transport."""
    sent: bool = False
    """A request was written to a connection to its server, so it may have arrived."""
    received_bytes: int = 0
    """The size of the response bodies so far, before they are decompressed."""
    site_answered: bool = False
    """The server itself replied, not just a proxy, which proves that its name resolves somewhere."""
    reserve_resend: Callable[[], Awaitable[bool]] | None = None
    """Counts one more request and returns True, or returns False to forbid it.

    The transport calls this before it repeats a request, as when a kept-alive connection broke, because the
    first copy may have arrived. If it is None, only GET and HEAD requests are repeated.
    """

    allow: Callable[[str], bool] | None = None
    """If set, the transport calls it with the URL of each request for a page, and False refuses it."""

    async def may_resend(self, method: str) -> bool:
        """Whether a request that may have arrived can be sent again. If so, the copy has been counted."""
        return await self.reserve_resend() if self.reserve_resend else method in ("GET", "HEAD")


current_trace: ContextVar[RequestTrace | None] = ContextVar("request_trace", default=None)


def start_trace() -> RequestTrace:
    """Mark the current attempt's trace as started, and return it. Outside an attempt it is a throwaway."""
    trace = current_trace.get() or RequestTrace()
    trace.started = True
    return trace
