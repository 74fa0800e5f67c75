"""How an attempt can end."""

from enum import StrEnum, auto


class Outcome(StrEnum):
    """How an attempt ended, or why it was not made. The values are the codes in `fallback_chain`."""

    OK = auto()
    NO_RESULTS = auto()
    FILTERED = auto()

    AUTH_FAILURE = auto()
    QUOTA_EXHAUSTED = auto()
    RATE_LIMITED = auto()
    TIMEOUT = auto()
    NETWORK = auto()
    SERVER_ERROR = auto()
    REQUEST_ERROR = auto()

    THIN = auto()
    BLOCKED = auto()
    NOT_FOUND = auto()

    OVERTAKEN = auto()
    CANCELLED = auto()
    BUDGET_EXHAUSTED = auto()

    QUOTA_LOCAL = auto()
    LOCAL_RATE = auto()
    USAGE = auto()


SEARCHED = frozenset({Outcome.NO_RESULTS, Outcome.FILTERED})
"""The engine worked, but found nothing."""
TRANSIENT = frozenset({Outcome.TIMEOUT, Outcome.NETWORK, Outcome.SERVER_ERROR})
ACCOUNT_FAULTS = frozenset({Outcome.AUTH_FAILURE, Outcome.QUOTA_EXHAUSTED, Outcome.RATE_LIMITED})
