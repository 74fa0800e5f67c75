"""A plugin that logs each failed request to an engine, with no query, URL or key."""

import logging

from search_failover import Attempt, hookimpl
from search_failover.hosting import current_caller
from search_failover_hosts.usage import is_failure

log = logging.getLogger(__name__)


class FailureLog:
    @hookimpl
    def attempt_finished(self, attempt: Attempt) -> None:
        if is_failure(attempt):
            log.warning(
                "attempt failed: token=%s engine=%s role=%s account=%r outcome=%s ms=%d",
                current_caller.get() or "-",
                attempt.provider,
                attempt.role,
                attempt.account,
                attempt.outcome,
                attempt.seconds * 1000,
            )
