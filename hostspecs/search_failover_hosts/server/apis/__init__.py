"""The JSON APIs: our own, and the dialects, which let apps take this server for a service that they know."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from search_failover_hosts.server.calls import Visit
from search_failover_hosts.server.refusals import Cause, Refusal

Fields = Mapping[str, Any]
"""What a request sent, in its query string or body. A value may be of any type, but is never empty."""
GET, POST, GET_OR_POST = ("GET",), ("POST",), ("GET", "POST")


@dataclass(frozen=True, slots=True)
class Route:
    methods: tuple[str, ...]
    answer: Callable[[Visit, Fields], Awaitable[object]]
    """Gives what is sent as JSON, or raises a `GatewayError`."""


@dataclass(frozen=True, slots=True)
class Api:
    """Some routes under one prefix, and the shape of their errors. A dialect is named as its engine is."""

    name: str
    prefix: str
    routes: Mapping[str, Route]
    offers: str
    """What is said of any other path."""
    error: Callable[[Refusal], object]
    statuses: Mapping[Cause, int] = field(default_factory=dict)
    """Those that its clients know better than the usual ones."""
