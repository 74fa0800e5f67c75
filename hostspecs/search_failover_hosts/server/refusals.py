"""Why a request over HTTP gets no answer, before any API has put that in its own shape."""

import math
from enum import StrEnum, auto

from search_failover import CallFailed, ConfigError, FetchReply, GatewayError, InvalidRequest, SearchReply
from search_failover.hosting import Note, Outcome

_SPENT = {Outcome.QUOTA_EXHAUSTED, Outcome.QUOTA_LOCAL, Outcome.USAGE}
_LIMITED = {*_SPENT, Outcome.RATE_LIMITED, Outcome.LOCAL_RATE}
_BARRED = {Outcome.BLOCKED, Outcome.THIN, Outcome.REQUEST_ERROR}


class Cause(StrEnum):
    """The values are the `code` of the JSON API's errors."""

    INVALID_REQUEST = auto()
    NOT_OFFERED = auto()
    LOOP = auto()
    UNAUTHORIZED = auto()
    FOREIGN = auto()
    NO_SUCH_PATH = auto()
    WRONG_METHOD = auto()
    SLOW_BODY = auto()
    TOO_LARGE = auto()
    DAILY_LIMIT = auto()
    BUSY = auto()
    MISCONFIGURED = auto()
    INTERNAL = auto()

    # The call was made, and failed.
    PAGE_MISSING = auto()
    PAGE_UNREADABLE = auto()
    ENGINES_SPENT = auto()
    ENGINES_LIMITED = auto()
    FAILED = auto()


STATUSES = dict.fromkeys(Cause, 503) | {
    Cause.INVALID_REQUEST: 400,
    Cause.NOT_OFFERED: 400,
    # A gateway shows the text of a 400 and does not ask again. A 508 it would take for an outage.
    Cause.LOOP: 400,
    Cause.UNAUTHORIZED: 401,
    Cause.FOREIGN: 403,
    Cause.NO_SUCH_PATH: 404,
    Cause.PAGE_MISSING: 404,
    Cause.WRONG_METHOD: 405,
    Cause.SLOW_BODY: 408,
    Cause.TOO_LARGE: 413,
    Cause.PAGE_UNREADABLE: 422,
    Cause.DAILY_LIMIT: 429,
    Cause.INTERNAL: 500,
}


class Refusal(GatewayError):
    """A classified error, with any headers that go with it. That of a failed call has its `reply`."""

    def __init__(self, cause: Cause, message: Note | str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.cause = cause
        self.headers = headers or {}
        self.reply: SearchReply | FetchReply | None = None

    @classmethod
    def of(cls, error: GatewayError) -> "Refusal":
        match error:
            case Refusal():
                return error
            case CallFailed():
                refusal = cls(_cause_of(error), str(error))
                refusal.reply = error.reply
                return refusal
            case InvalidRequest():
                return cls(Cause.INVALID_REQUEST, error.note)
            case _:
                return cls(
                    Cause.MISCONFIGURED if isinstance(error, ConfigError) else Cause.FAILED, error.note
                )


def retry_after(seconds: float) -> dict[str, str]:
    return {"Retry-After": str(math.ceil(seconds))}


def _cause_of(failure: CallFailed) -> Cause:
    reasons = {step.reason for step in failure.chain}
    if not reasons:
        return Cause.FAILED
    if reasons <= _LIMITED:
        return Cause.ENGINES_SPENT if reasons <= _SPENT else Cause.ENGINES_LIMITED
    if isinstance(failure.reply, FetchReply) and Outcome.NOT_FOUND in reasons:
        return Cause.PAGE_MISSING
    if isinstance(failure.reply, FetchReply) and reasons <= _BARRED:
        return Cause.PAGE_UNREADABLE
    return Cause.FAILED
