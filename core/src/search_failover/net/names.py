"""DNS look-ups, which may hang for as long as they like without holding up anything else."""

import asyncio
import socket
import threading
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from math import inf

from search_failover.models.errors import NetworkError
from search_failover.net.addresses import Address, believable

Resolver = Callable[[str], Awaitable[Sequence[str]]]

_MOST_THREADS = 512
_REMEMBER_S = 10
_REMEMBER_FAILURE_S = 1
# A stand-in resolver may give no number at all.
_NO_SUCH_NAME = (None, socket.EAI_NONAME, getattr(socket, "EAI_NODATA", None))
_running: dict[str, Future[list[str]]] = {}


async def system_resolver(name: str) -> list[str]:
    """`getaddrinfo` cannot be interrupted, so each name gets a daemon thread: none queues behind another."""
    if (answers := _running.get(name)) is None:
        if len(_running) >= _MOST_THREADS:
            raise socket.gaierror(socket.EAI_AGAIN, "too many look-ups are waiting")
        answers = _running[name] = Future()
        answers.set_running_or_notify_cancel()  # so that a caller who gives up cancels nobody else
        try:
            threading.Thread(target=_resolve, args=(name, answers), name="dns", daemon=True).start()
        except RuntimeError:
            _running.pop(name, None)
            raise socket.gaierror(socket.EAI_AGAIN, "no thread is left for the look-up") from None
    return await asyncio.wrap_future(answers)


def _resolve(name: str, answers: Future[list[str]]) -> None:
    try:
        try:
            found = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
        finally:
            _running.pop(name, None)
    except Exception as error:
        answers.set_exception(error)
    else:
        answers.set_result([str(entry[4][0]) for entry in found])


@dataclass(frozen=True, slots=True)
class Lookup:
    """What DNS said about one name."""

    addresses: tuple[Address, ...] = ()
    settled: bool = True
    """False after a timeout or a temporary failure, when the name may yet stand for anything."""
    gave_up_after_s: float = inf
    no_such_name: bool = False

    @property
    def timed_out(self) -> bool:
        return self.gave_up_after_s < inf

    def required(self) -> tuple[Address, ...]:
        if not self.addresses:
            raise NetworkError("DNS lookup timed out" if self.timed_out else "DNS lookup failed")
        return self.addresses


class Names:
    """Remembers look-ups briefly, so that the privacy check and the connection judge the same answer."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._recent: dict[str, tuple[float, Lookup]] = {}

    async def look_up(self, name: str, patience_s: float = inf) -> Lookup:
        expires, known = self._recent.get(name, (-inf, Lookup()))
        if expires > time.monotonic() and known.gave_up_after_s >= patience_s:
            return known
        lookup = await self._ask(name, patience_s)
        now = time.monotonic()
        self._recent = {other: entry for other, entry in self._recent.items() if entry[0] > now}
        keep_s = _REMEMBER_S if lookup.addresses or lookup.timed_out else _REMEMBER_FAILURE_S
        self._recent[name] = (now + keep_s, lookup)
        return lookup

    async def _ask(self, name: str, patience_s: float) -> Lookup:
        try:
            async with asyncio.timeout(patience_s if patience_s < inf else None) as timer:
                answers = await self._resolver(name)
                return Lookup(believable(answers), no_such_name=not answers)
        except TimeoutError:
            return Lookup(settled=False, gave_up_after_s=patience_s if timer.expired() else inf)
        except OSError as error:
            return Lookup(no_such_name=True) if error.errno in _NO_SUCH_NAME else Lookup(settled=False)
        except UnicodeError:
            return Lookup(no_such_name=True)
