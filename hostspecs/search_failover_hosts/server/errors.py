"""The errors of the HTTP service. Each API renders them in the shape that its clients expect."""

import math
from enum import StrEnum, auto

from search_failover import CallFailed, ConfigError, FetchReply, GatewayError, InvalidRequest, SearchReply
from search_failover.hosting import Note, Outcome

_SPENT = {Outcome.QUOTA_EXHAUSTED, Outcome.QUOTA_LOCAL, Outcome.USAGE}
_LIMITED = {*_SPENT, Outcome.RATE_LIMITED, Outcome.LOCAL_RATE}
_BUSY_S = 5
_BARRED = {Outcome.BLOCKED, Outcome.THIN, Outcome.REQUEST_ERROR}


class ErrorCode(StrEnum):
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


STATUSES = dict.fromkeys(ErrorCode, 503) | {
    ErrorCode.INVALID_REQUEST: 400,
    ErrorCode.NOT_OFFERED: 400,
    # A gateway shows the text of a 400 and does not ask again. A 508 it would take for an outage.
    ErrorCode.LOOP: 400,
    ErrorCode.UNAUTHORIZED: 401,
    ErrorCode.FOREIGN: 403,
    ErrorCode.NO_SUCH_PATH: 404,
    ErrorCode.PAGE_MISSING: 404,
    ErrorCode.WRONG_METHOD: 405,
    ErrorCode.SLOW_BODY: 408,
    ErrorCode.TOO_LARGE: 413,
    ErrorCode.PAGE_UNREADABLE: 422,
    ErrorCode.DAILY_LIMIT: 429,
    ErrorCode.INTERNAL: 500,
}


class ApiError(GatewayError):
    """An error with its code and response headers. If a call failed, `reply` has its failover trail."""

    def __init__(self, code: ErrorCode, message: Note | str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.headers = headers or {}
        self.reply: SearchReply | FetchReply | None = None

    @classmethod
    def of(cls, error: GatewayError) -> "ApiError":
        match error:
            case ApiError():
                return error
            case CallFailed():
                code = _code_of(error)
                refusal = cls(code, str(error), retry_after(_BUSY_S) if code is ErrorCode.BUSY else None)
                refusal.reply = error.reply
                return refusal
            case InvalidRequest():
                return cls(ErrorCode.INVALID_REQUEST, error.note)
            case _:
                return cls(
                    ErrorCode.MISCONFIGURED if isinstance(error, ConfigError) else ErrorCode.FAILED,
                    error.note,
                )


def retry_after(seconds: float) -> dict[str, str]:
    return {"Retry-After": str(math.ceil(seconds))}


def _code_of(failure: CallFailed) -> ErrorCode:
    reasons = {step.reason for step in failure.chain}
    if not reasons:
        return ErrorCode.FAILED
    if isinstance(failure.reply, FetchReply) and Outcome.NOT_FOUND in reasons:
        return ErrorCode.PAGE_MISSING
    if isinstance(failure.reply, FetchReply) and Outcome.LOCAL_RATE in reasons:
        return ErrorCode.BUSY
    if reasons <= _LIMITED:
        return ErrorCode.ENGINES_SPENT if reasons <= _SPENT else ErrorCode.ENGINES_LIMITED
    if isinstance(failure.reply, FetchReply) and reasons <= _BARRED:
        return ErrorCode.PAGE_UNREADABLE
    return ErrorCode.FAILED
