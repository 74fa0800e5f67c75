"""The hooks that a plugin in the `search_failover` entry-point group may implement."""

from collections.abc import Iterable

import pluggy

from search_failover.models.values import Attempt, Call
from search_failover.plugin.engine import FetchEngine, SearchEngine

GROUP = "search_failover"
hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


@hookspec
def search_engines() -> Iterable[SearchEngine]:
    """Contribute engines for the search and social roles."""
    raise NotImplementedError


@hookspec
def fetch_engines() -> Iterable[FetchEngine]:
    """Contribute engines for the fetch role."""
    raise NotImplementedError


@hookspec
def attempt_finished(attempt: Attempt) -> None:
    """Observe each request to an engine. This runs on the event loop, so it must not block."""


@hookspec
def call_finished(call: Call) -> None:
    """Observe each search and fetch, cache hits included."""
