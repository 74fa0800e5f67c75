"""The named tokens of a shared server. The file holds only their hashes."""

import hashlib
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from search_failover import ConfigError
from search_failover.hosting import Locations, Mistake, blaming, read_json, validate
from search_failover_hosts.writing import locked, write_atomically

FORMAT_VERSION = 1
TOKEN_VARIABLE = "SEARCH_FAILOVER_HTTP_TOKEN"
ENVIRONMENT_NAME = "env"
"""What the log calls the token in `TOKEN_VARIABLE`."""
_NAME = r"\w[\w.@-]{0,59}"
_TOKEN = r"sf_[0-9a-f]{48}"


def _checked_name(name: str) -> str:
    if not re.fullmatch(_NAME, name) or re.search(_TOKEN, name):
        raise ValueError("A name is up to 60 letters, digits and _ . @ -, and is not itself a token.")
    return name


class NamedToken(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: Annotated[str, AfterValidator(_checked_name)]
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    daily: int | None = Field(default=None, ge=0)
    added: date


class _Contents(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: int = FORMAT_VERSION
    tokens: list[NamedToken]


def digest(token: str) -> str:
    """The token's hash. A token is 192 random bits, so a salt or a slow hash would add nothing."""
    return hashlib.sha256(token.encode()).hexdigest()


class TokenFile:
    """The file of named tokens. Every edit is atomic, and safe beside other processes'."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or Locations.of(os.environ).keys.with_name("tokens.json")

    def tokens(self) -> list[NamedToken]:
        with blaming(self.path):
            if (stored := read_json(self.path)) is None:
                return []
            if isinstance(stored, dict) and str(version := stored.get("version", 1)) != str(FORMAT_VERSION):
                raise ConfigError(Mistake.NEWER_FORMAT(version=str(version)[:10]))
            return validate(_Contents, stored).tokens

    def add(self, name: str, daily: int | None) -> str:
        """The new token, which cannot be had again."""
        try:
            name = _checked_name(name)
        except ValueError as error:
            raise ConfigError(str(error)) from None
        if name == ENVIRONMENT_NAME:
            raise ConfigError(f"{name!r} is kept for the token in {TOKEN_VARIABLE}.")
        token = f"sf_{secrets.token_hex(24)}"
        with self._editing() as tokens:
            if any(other.name == name for other in tokens):
                raise ConfigError(f"There is a token called {name!r} already; remove it first to replace it.")
            tokens.append(NamedToken(name=name, sha256=digest(token), daily=daily, added=date.today()))
        return token

    def set_limit(self, name: str, daily: int | None) -> None:
        with self._editing() as tokens:
            index = _index_of(name, tokens)
            tokens[index] = tokens[index].model_copy(update={"daily": daily})

    def remove(self, name: str) -> None:
        with self._editing() as tokens:
            del tokens[_index_of(name, tokens)]

    @contextmanager
    def _editing(self) -> Iterator[list[NamedToken]]:
        with locked(self.path, Path(f"{self.path}.lock")):
            yield (tokens := self.tokens())
            write_atomically(self.path, f"{_Contents(tokens=tokens).model_dump_json(indent=2)}\n".encode())


def _index_of(name: str, tokens: list[NamedToken]) -> int:
    names = [token.name for token in tokens]
    if name not in names:
        # What was typed is not repeated: it may be the token itself.
        raise ConfigError(f"No token has that name. There are: {', '.join(names) or 'none'}.")
    return names.index(name)
