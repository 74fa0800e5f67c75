"""Gathers each provider's accounts from the environment, the config and the key file."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from search_failover.config.files import blaming, read_json
from search_failover.config.model import Name, Section, validate
from search_failover.models.errors import ConfigError
from search_failover.models.notes import Mistake, Note, Phrase, Remark
from search_failover.plugin.engine import Engine
from search_failover.text.variables import bare, is_unexpanded, variable

Origin = Literal["environment", "config", "file", "keyless"]
_KEY_FILE_FORMAT = 1
_KEY = re.compile(r"[!-+\--~]{1,1024}")
_ASSIGNMENT = re.compile(r"\w+_KEY=")


class StoredAccount(Section):
    engine: Name
    label: Annotated[str, StringConstraints(strip_whitespace=True)]
    key: str = Field(repr=False)


class KeyFileContents(Section):
    version: int = _KEY_FILE_FORMAT
    accounts: list[StoredAccount] = Field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Account:
    """One key for one provider, or its use without a key."""

    id: str
    """Its name in the ledger. This holds a hash of the key, so that a new key starts with new counts."""
    label: str
    origin: Origin
    key: str = field(default="", repr=False)


def keyed_account(name: str, key: str, label: str, origin: Origin) -> Account:
    return Account(_account_id(name, key), label, origin, key)


def keyless_account(name: str, base_url: str | None) -> Account:
    return Account(_account_id(name, base_url or ""), "keyless", "keyless")


@dataclass(slots=True)
class Keyring:
    """The three sources of keys. It collects a warning for each key that cannot be used."""

    environ: Mapping[str, str]
    credentials: Mapping[str, str]
    stored: list[StoredAccount]
    warnings: list[Note] = field(default_factory=list)

    def accounts(self, engine: Engine) -> tuple[Account, ...]:
        found: dict[str, Account] = {}
        for label, origin, key in self._offered(engine):
            if not (problem := key_problem(key)):
                found.setdefault(key, keyed_account(engine.name, key, label, origin))
            elif origin == "file":
                self.warnings.append(Remark.ACCOUNT_UNUSED(engine=engine.name, label=label, why=problem))
            else:
                self.warnings.append(Remark.VARIABLE_UNUSED(variable=engine.key_variable, why=problem))
        return tuple(found.values())

    def _offered(self, engine: Engine) -> Iterator[tuple[str, Origin, str]]:
        if not (name := engine.key_variable):
            return
        for account in self.stored:
            if account.engine in (engine.name, *engine.aliases):
                yield account.label, "file", bare(account.key)
        if engine.stored_keys_only:
            return
        if is_unexpanded(self.environ.get(name, "")):
            self.warnings.append(Remark.VARIABLE_UNUSED(variable=name, why=Phrase.UNEXPANDED()))
        exported = variable(self.environ, name)
        keys = filter(None, map(bare, (exported or variable(self.credentials, name)).split(",")))
        for number, key in enumerate(keys, 1):
            label = "env" if exported else "config"
            yield label if number == 1 else f"{label}-{number}", "environment" if exported else "config", key


def read_key_file(path: Path) -> list[StoredAccount]:
    with blaming(path):
        if not (stored := read_json(path, may_be_blank=False)):
            return []
        contents = validate(KeyFileContents, stored)
        if contents.version != _KEY_FILE_FORMAT:
            raise ConfigError(Mistake.NEWER_FORMAT(version=contents.version))
    return contents.accounts


def key_problem(key: str) -> Note | None:
    """Why `key` cannot be sent in a header, if it cannot."""
    if not key:
        return Mistake.BLANK_KEY()
    if is_unexpanded(key):
        return Mistake.UNEXPANDED_KEY()
    if not _KEY.fullmatch(key):
        return Mistake.UNSENDABLE_KEY()
    return None


def as_key(typed: str) -> str:
    """The key in what a user typed or pasted; or a `ConfigError`."""
    key = bare(typed)
    if problem := key_problem(key):
        raise ConfigError.at({"key": Mistake.BAD_VALUE(why=problem)})
    if _ASSIGNMENT.match(key):
        raise ConfigError.at({"key": Mistake.KEY_WITH_NAME()})
    return key


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:20]


def _account_id(name: str, secret: str) -> str:
    return f"account/{name}/{digest(secret)}"
