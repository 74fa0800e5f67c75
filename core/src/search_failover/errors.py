"""Every error the package raises.

GatewayError                raised to callers
├── ConfigError
├── InvalidRequest
└── CallFailed
EngineError                 raised by engines; the class decides cooling and failover
├── AuthFailure, QuotaExhausted, RateLimited        about the account
├── EngineTimeout, NetworkError, ServerError        about the engine
├── RequestError                                    about this request
└── PageError                                       about one page; never cools anything
    └── PageBlocked, PageNotFound, PageRefused, ThinPage
"""

from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from search_failover.models import FetchReply, Page, SearchReply, Step


class GatewayError(Exception):
    """The gateway has no answer; the message says why and what would fix it."""


class ConfigError(GatewayError):
    """The config or the key file has a mistake. `mistakes` maps each known place to what is wrong there."""

    def __init__(self, message: str, mistakes: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.mistakes = mistakes or {}

    @classmethod
    def at(cls, mistakes: dict[str, str]) -> "ConfigError":
        return cls(" ".join(f"{place}: {problem}" for place, problem in mistakes.items()), mistakes)


class InvalidRequest(GatewayError):
    """An argument is wrong. Nothing was sent."""


class CallFailed(GatewayError):
    """No engine could answer, which is not evidence that nothing exists."""

    def __init__(self, reply: "SearchReply | FetchReply") -> None:
        super().__init__(reply)
        self.reply = reply

    def __str__(self) -> str:
        return self.reply.meta.note or ""

    @property
    def chain(self) -> "list[Step]":
        return self.reply.meta.fallback_chain


class EngineError(Exception):
    """A classified failure.

    `retry_after` is a wait that the provider itself named, in seconds: nothing is sent before it ends.
    `cooldown` is the engine's own estimate where the provider named none; a probe may end it early.
    """

    outcome: ClassVar[str] = "server_error"

    def __init__(
        self, detail: str = "", *, retry_after: float | None = None, cooldown: float | None = None
    ) -> None:
        super().__init__(detail)
        self.detail = detail
        self.retry_after = retry_after
        self.cooldown = cooldown


class AuthFailure(EngineError):
    """The key or login was rejected."""

    outcome = "auth_failure"


class QuotaExhausted(EngineError):
    """The account has no credit left."""

    outcome = "quota_exhausted"


class RateLimited(EngineError):
    """Too many requests for now."""

    outcome = "rate_limited"


class EngineTimeout(EngineError):
    """No complete reply in time."""

    outcome = "timeout"


class NetworkError(EngineError):
    """The provider could not be reached."""

    outcome = "network"


class ServerError(EngineError):
    """The provider failed, or sent something that is not an answer."""

    outcome = "server_error"


class RequestError(EngineError):
    """The provider refused this one request; the account and the engine are fine."""

    outcome = "request_error"


class PageError(EngineError):
    """This page could not be read; another engine may manage."""

    outcome = "request_error"
    final: ClassVar[bool] = False


class PageBlocked(PageError):
    """The site showed a bot wall, a login or a refusal."""

    outcome = "blocked"


class PageNotFound(PageError):
    """The site answered 404 or 410, so no other engine is asked."""

    outcome = "not_found"
    final = True


class PageRefused(PageError):
    """The page is private, binary or past a limit, so no other engine is asked."""

    final = True


class ThinPage(PageError):
    """The page is a shell for scripts. `page` is served if no engine does better."""

    outcome = "thin"

    def __init__(self, page: "Page", detail: str = "the page needs JavaScript") -> None:
        super().__init__(detail)
        self.page = page
