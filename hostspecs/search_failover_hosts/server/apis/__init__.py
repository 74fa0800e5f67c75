"""The JSON APIs: our own, and those that are compatible with SearXNG's, Tavily's and Firecrawl's."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from search_failover_hosts.server.calls import RequestContext
from search_failover_hosts.server.errors import ApiError, ErrorCode

Fields = Mapping[str, Any]
"""What a request sent, in its query string or body. A value may be of any type, but is never empty."""
GET, POST, GET_OR_POST = ("GET",), ("POST",), ("GET", "POST")


@dataclass(frozen=True, slots=True)
class Route:
    methods: tuple[str, ...]
    answer: Callable[[RequestContext, Fields], Awaitable[object]]
    """Gives what is sent as JSON, or raises a `GatewayError`."""


@dataclass(frozen=True, slots=True)
class Api:
    """The routes under one prefix, and the shape of their errors. A compatible API has its engine's name."""

    name: str
    prefix: str
    routes: Mapping[str, Route]
    not_found: str
    """The message for any other path."""
    error: Callable[[ApiError], object]
    statuses: Mapping[ErrorCode, int] = field(default_factory=dict)
    """HTTP statuses that differ from ours, because its clients expect them."""
