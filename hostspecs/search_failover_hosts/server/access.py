"""Who is calling: the tokens that a request offers, and those that are accepted just now."""

import base64
import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from search_failover import ConfigError
from search_failover.hosting import without_controls
from search_failover_hosts.server.errors import ApiError, ErrorCode
from search_failover_hosts.token_file import ENVIRONMENT_NAME, TokenFile, digest
from search_failover_hosts.web_guard import token_in_query

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Caller:
    """The holder of a token. Only a named token's calls are counted."""

    name: str
    daily: int | None = None
    counted: bool = False


ANYONE = Caller("-")


class Access:
    """Checks tokens against the token file. Once it has seen a token or a broken file, it stays `guarded`."""

    def __init__(self, file: TokenFile, from_environment: str | None) -> None:
        """A file that is wrong from the start raises its `ConfigError`."""
        self._file = file
        self._fixed = {digest(from_environment): Caller(ENVIRONMENT_NAME)} if from_environment else {}
        self._seen = self._stamp()
        self._callers = self._read()
        self._mistake: str | None = None
        self.guarded = bool(self._callers)

    def caller(self, offered: Iterable[object]) -> Caller | None:
        """Any one token will do: many clients must be given some key, even with a token in their address."""
        if (seen := self._stamp()) != self._seen or self._mistake:
            self._seen = seen
            self._reload()
        if not self.guarded:
            return ANYONE
        found = (self._callers.get(digest(token.strip())) for token in offered if isinstance(token, str))
        return next(filter(None, found), None)

    def refusal(self) -> ApiError:
        """The error for a request with no valid token."""
        if self._mistake:
            return ApiError(ErrorCode.MISCONFIGURED, "The server cannot read its tokens; its log says why.")
        advice = (
            "The token is missing or wrong. Send it as: Authorization: Bearer TOKEN; "
            "or put /t/TOKEN in front of the path."
        )
        return ApiError(ErrorCode.UNAUTHORIZED, advice, {"WWW-Authenticate": "Bearer"})

    def _reload(self) -> None:
        try:
            self._callers, self._mistake = self._read(), None
        except ConfigError as error:
            if str(error) != self._mistake:
                log.error("No named token works until the file is fixed. %s", without_controls(str(error)))
            # Not the last good ones, as for a config: the edit that broke it may have been to revoke one.
            self._callers, self._mistake = self._fixed, str(error)
        self.guarded |= bool(self._callers or self._mistake)

    def _read(self) -> dict[str, Caller]:
        return {
            it.sha256: Caller(it.name, it.daily, counted=True) for it in self._file.tokens()
        } | self._fixed

    def _stamp(self) -> object:
        try:
            stat = self._file.path.stat()
        except OSError:
            return None
        return stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino


def offered_tokens(
    headers: Mapping[str, str], query_string: bytes, in_path: str | None
) -> Iterator[str | None]:
    yield in_path
    scheme, _, credential = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        yield credential
    elif scheme.lower() == "basic":
        with suppress(ValueError):
            yield base64.b64decode(credential).decode().partition(":")[2]
    yield headers.get("x-api-key")
    yield headers.get("x-subscription-token")
    yield token_in_query(query_string)
