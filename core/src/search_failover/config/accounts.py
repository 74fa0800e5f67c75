"""Gathers each provider's accounts from the environment, the config and the key file."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from search_failover.config.keys import StoredAccount, key_problem
from search_failover.models.notes import Note, Phrase, Remark
from search_failover.plugin.engine import Engine
from search_failover.text.variables import bare, is_unexpanded, variable

Origin = Literal["environment", "config", "file", "keyless"]


@dataclass(frozen=True, slots=True)
class Account:
    """One key for one provider, or its use without a key."""

    id: str
    """Names the account in the ledger: a hash, so that a new key starts fresh and none is stored."""
    label: str
    origin: Origin
    key: str = field(default="", repr=False)


def keyed_account(name: str, key: str, label: str, origin: Origin) -> Account:
    return Account(_account_id(name, key), label, origin, key)


def keyless_account(name: str, base_url: str | None) -> Account:
    return Account(_account_id(name, base_url or ""), "keyless", "keyless")


@dataclass(slots=True)
class Keyring:
    """Everywhere that keys come from, and the warnings about those that cannot be used."""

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


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:20]


def _account_id(name: str, secret: str) -> str:
    return f"account/{name}/{digest(secret)}"
