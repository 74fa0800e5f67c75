"""The engine author's kit: a conformance suite for pytest, and cassettes, which also need vcrpy."""

from search_failover.testing.attempts import Reply, Setup
from search_failover.testing.cassettes import capture, replay
from search_failover.testing.conformance import (
    FetchConformance,
    ProgramFetchConformance,
    ProgramSearchConformance,
    SearchConformance,
)
from search_failover.testing.probing import Finding, Probe
from search_failover.testing.scenarios import Scenario, scenarios

__all__ = [
    "FetchConformance",
    "Finding",
    "Probe",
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
