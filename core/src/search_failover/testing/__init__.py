"""The engine author's kit: a conformance suite for pytest, and cassettes, which also need vcrpy."""

from importlib.metadata import entry_points
from typing import Any

from search_failover.testing.attempts import Reply, Setup
from search_failover.testing.cassettes import Scenario, capture, replay, scenarios
from search_failover.testing.conformance import (
    FetchConformance,
    ProgramFetchConformance,
    ProgramSearchConformance,
    SearchConformance,
)

__all__ = [
    "FetchConformance",
    "ProgramFetchConformance",
    "ProgramSearchConformance",
    "Reply",
    "Scenario",
    "SearchConformance",
    "Setup",
    "capture",
    "replay",
    "scenarios",
]


def __getattr__(name: str) -> Any:
    """`Probe` and `Finding` come from the distribution that has the `probe` command."""
    for entry in entry_points(group=__name__, name=name):
        return entry.load()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
