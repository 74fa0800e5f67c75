"""The former names of `trace`, until routing uses the new ones."""

from search_failover.net.trace import RequestTrace
from search_failover.net.trace import current_trace as current_journey

__all__ = ["Journey", "current_journey"]


class Journey(RequestTrace):
    @property
    def begun(self) -> bool:
        return self.started

    @begun.setter
    def begun(self, value: bool) -> None:
        self.started = value

    @property
    def departed(self) -> bool:
        return self.sent
