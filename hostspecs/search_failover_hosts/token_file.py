"""The named tokens of a shared server. The file holds only their hashes."""

import hashlib
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from search_failover import ConfigError
from search_failover.hosting import Locations, read_json
from search_failover_hosts.writing import locked, write_atomically

FORMAT_VERSION = 1
TOKEN_VARIABLE = "SEARCH_FAILOVER_HTTP_TOKEN"
ENVIRONMENT_NAME = "env"
"""What the log calls the token in `TOKEN_VARIABLE`."""
_NAME = r"\w[\w.@-]{0,59}"
_TOKEN = r"sf_[0-9a-f]{48}"


class NamedToken(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(pattern=f"^{_NAME}$")
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    daily: int | None = Field(default=None, ge=0)
    added: date


class _Contents(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: int = FORMAT_VERSION
    tokens: list[NamedToken]


def digest(token: str) -> str:
    """Ours are 192 random bits, so a salt or a slow hash would add nothing."""
    return hashlib.sha256(token.encode()).hexdigest()


class TokenFile:
    """Every edit is atomic, and safe beside other processes'."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or Locations.of(os.environ).keys.with_name("tokens.json")

    def tokens(self) -> list[NamedToken]:
        try:
            if (stored := read_json(self.path)) is None:
                return []
            if isinstance(stored, dict) and stored.get("version", FORMAT_VERSION) != FORMAT_VERSION:
                raise ConfigError("it has a later format; upgrade search-failover to read it.")
            return _Contents.model_validate(stored).tokens
        except ValidationError as error:
            # Without the value, which may be a token that was pasted in.
            first = error.errors()[0]
            mistake = f"{'.'.join(map(str, first['loc'])) or 'its top level'}: {first['msg']}."
        except ConfigError as error:
            mistake = str(error)
        raise ConfigError(f"Mistake in {self.path}: {mistake}")

    def add(self, name: str, daily: int | None) -> str:
        """The new token, which cannot be had again."""
        if not re.fullmatch(_NAME, name) or re.search(_TOKEN, name):
            raise ConfigError("A name is up to 60 letters, digits and _ . @ -, and is not itself a token.")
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
