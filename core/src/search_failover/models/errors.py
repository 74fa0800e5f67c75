"""Every error the package raises.

GatewayError                raised to callers
├── ConfigError
├── InvalidRequest
│   └── PastTheEnd
└── CallFailed
EngineError                 raised by engines; the class decides the cooldown and the failover
├── AuthFailure, QuotaExhausted, RateLimited        about the account
├── EngineTimeout, NetworkError, ServerError        about the engine
├── RequestError                                    about this request
└── PageError                                       about one page; starts no cooldown
    └── PageBlocked, PageNotFound, PageRefused, ThinPage
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

from search_failover.models.notes import Mistake, Note
from search_failover.models.outcomes import Outcome

if TYPE_CHECKING:
    from search_failover.models.values import FetchReply, Page, SearchReply, Step


class GatewayError(Exception):
    """The gateway has no answer. The message says why and how to fix it; `note` holds it as a `Note`."""

    def __init__(self, message: Note | str = "") -> None:
        super().__init__(message)
        self.note = _as_note(message)


class ConfigError(GatewayError):
    """The config or the key file has a mistake. `places` maps each setting's path to its mistake."""

    def __init__(self, message: Note | str, places: Mapping[str, Note | str] | None = None) -> None:
        super().__init__(message)
        self.places = {place: _as_note(mistake) for place, mistake in (places or {}).items()}

    @classmethod
    def at(cls, places: Mapping[str, Note | str]) -> "ConfigError":
        each = [Mistake.AT(place=place, mistake=mistake) for place, mistake in places.items()]
        return cls(Mistake.SEVERAL(mistakes=each), places)


def _as_note(message: Note | str) -> Note:
    return message if isinstance(message, Note) else Mistake.SAID(text=message)


class InvalidRequest(GatewayError):
    """An argument is wrong. Nothing was sent."""


class PastTheEnd(InvalidRequest):
    """`start_index` is past the end of the page. Unlike other mistakes, this is found after a request."""


class CallFailed(GatewayError):
    """No engine could answer, which is not evidence that nothing exists."""

    def __init__(self, reply: "SearchReply | FetchReply") -> None:
        super().__init__(reply.meta.note or "")
        self.args = (reply,)
        self.reply = reply

    def __str__(self) -> str:
        return self.reply.meta.note or ""

    @property
    def chain(self) -> "list[Step]":
        return self.reply.meta.fallback_chain


class EngineError(Exception):
    """A failure that an engine reports. Its class says what kind of failure it is.

    `retry_after` is a wait that the provider itself named, in seconds: nothing is sent before it ends.
    `cooldown` is the engine's estimate if the provider named none. A trial request may end it early.
    """

    outcome: ClassVar[Outcome] = Outcome.SERVER_ERROR
    # The defaults are for a subclass that does not call this class's `__init__`.
    detail: str = ""
    retry_after: float | None = None
    cooldown: float | None = None
    status: int | None = None
    """The HTTP status behind it, if any."""

    def __init__(
        self, detail: str = "", *, retry_after: float | None = None, cooldown: float | None = None
    ) -> None:
        super().__init__(detail)
        self.detail = detail
        self.retry_after = retry_after
        self.cooldown = cooldown


class AuthFailure(EngineError):
    """The key or login was rejected."""

    outcome = Outcome.AUTH_FAILURE


class QuotaExhausted(EngineError):
    """The account has no credit left."""

    outcome = Outcome.QUOTA_EXHAUSTED


class RateLimited(EngineError):
    """Too many requests for now."""

    outcome = Outcome.RATE_LIMITED


class EngineTimeout(EngineError):
    """No complete reply in time."""

    outcome = Outcome.TIMEOUT


class NetworkError(EngineError):
    """The provider could not be reached."""

    outcome = Outcome.NETWORK


class ServerError(EngineError):
    """The provider failed, or sent something that is not an answer."""

    outcome = Outcome.SERVER_ERROR


class RequestError(EngineError):
    """The provider refused this one request; the account and the engine are fine."""

    outcome = Outcome.REQUEST_ERROR


class PageError(EngineError):
    """This page could not be read; another engine may manage."""

    outcome = Outcome.REQUEST_ERROR
    final: ClassVar[bool] = False


class PageBlocked(PageError):
    """The site showed a bot wall, a login or a refusal."""

    outcome = Outcome.BLOCKED


class PageNotFound(PageError):
    """The site answered 404 or 410, so no other engine is asked."""

    outcome = Outcome.NOT_FOUND
    final = True


class PageRefused(PageError):
    """The page is private, binary or past a limit, so no other engine is asked."""

    final = True


class ThinPage(PageError):
    """Only part of the page was read, as when it needs scripts. `page` is served if no engine does better."""

    outcome = Outcome.THIN

    def __init__(self, page: "Page", detail: str = "the page needs JavaScript") -> None:
        super().__init__(detail)
        self.page = page
