"""Edits the key file, whose accounts still work under agent hosts that strip the environment."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from search_failover import ConfigError, Engine
from search_failover.hosting import (
    KeyFileContents,
    Mistake,
    StoredAccount,
    as_key,
    did_you_mean,
    read_key_file,
)
from search_failover_hosts.notes import EditMistake
from search_failover_hosts.writing import locked, write_atomically


class KeyFile:
    """The stored accounts, each known by its engine and label.

    Every edit is atomic, and safe beside other processes'. Given the installed `engines`, it takes their
    aliases too.
    """

    def __init__(self, path: Path, engines: Iterable[Engine] = ()) -> None:
        self.path = path
        self._engines = {word: engine for engine in engines for word in (engine.name, *engine.aliases)}

    def engine_taking_keys(self, word: str) -> Engine:
        """The installed engine that `word` names, unless a key for it would never be used."""
        engine = self._engines.get(self._name(word))
        if engine and engine.key_variable:
            return engine
        keyed = dict.fromkeys(engine.name for engine in self._engines.values() if engine.key_variable)
        hint = did_you_mean(word, keyed)
        if engine:
            raise ConfigError.at({"engine": EditMistake.TAKES_NO_KEY(engine=engine.name, hint=hint)})
        raise ConfigError.at({"engine": EditMistake.NO_SUCH_ENGINE(word=word[:20], hint=hint)})

    def accounts(self) -> list[StoredAccount]:
        return [it.model_copy(update={"engine": self._name(it.engine)}) for it in read_key_file(self.path)]

    def find(self, engine: str, label: str | None = None) -> StoredAccount:
        """The account with this label or, with no label, the engine's only one."""
        return _find(self.accounts(), self._name(engine), label)

    def add(self, engine: str, key: str, label: str | None = None) -> StoredAccount:
        engine = self._name(engine)
        with self._editing() as accounts:
            taken = {account.label for account in accounts if account.engine == engine}
            free = next(name for number in itertools.count(1) if (name := f"key-{number}") not in taken)
            added = _checked(engine, label or free, key, accounts)
            accounts.append(added)
        return added

    def edit(
        self, engine: str, label: str | None, *, new_label: str | None = None, new_key: str | None = None
    ) -> StoredAccount:
        """Change an account's label or key; whichever is None or empty stays."""
        with self._editing() as accounts:
            old = _find(accounts, self._name(engine), label)
            others = [account for account in accounts if account is not old]
            edited = _checked(old.engine, new_label or old.label, new_key or old.key, others)
            accounts[accounts.index(old)] = edited
        return edited

    def remove(self, engine: str, label: str | None = None) -> StoredAccount:
        with self._editing() as accounts:
            removed = _find(accounts, self._name(engine), label)
            accounts.remove(removed)
        return removed

    def _name(self, word: str) -> str:
        word = word.strip().lower()
        return self._engines[word].name if word in self._engines else word

    @contextmanager
    def _editing(self) -> Iterator[list[StoredAccount]]:
        with locked(self.path, Path(f"{self.path}.lock")):
            accounts = self.accounts()
            yield accounts
            text = KeyFileContents(accounts=accounts).model_dump_json(indent=2)
            write_atomically(self.path, f"{text}\n".encode(), 0o600)


def _find(accounts: list[StoredAccount], engine: str, label: str | None) -> StoredAccount:
    own = [account for account in accounts if account.engine == engine]
    matches = [account for account in own if label in (None, account.label)]
    if len(matches) == 1:
        return matches[0]
    if not own:
        stored = dict.fromkeys(account.engine for account in accounts)
        nearest = [did_you_mean(engine, stored)] if stored else []
        said = [EditMistake.NO_KEY_STORED(engine=engine[:20]), *nearest, EditMistake.KEY_IS_ELSEWHERE()]
        raise ConfigError(Mistake.SEVERAL(mistakes=said))
    hint = did_you_mean(label or "", (account.label for account in own))
    raise ConfigError.at({"label": Mistake.WHICH_ACCOUNT(engine=engine, hint=hint)})


def _checked(engine: str, label: str, key: str, others: list[StoredAccount]) -> StoredAccount:
    label, key = label.strip(), as_key(key)
    printable = all(char.isprintable() or unicodedata.category(char) == "Zs" for char in label)
    if not 0 < len(label) <= 60 or not printable or (len(key) > 8 and key in label):
        raise ConfigError.at({"label": EditMistake.BAD_LABEL()})
    if re.fullmatch(r"(env|config)(-\d+)?", label):
        raise ConfigError.at({"label": EditMistake.RESERVED_LABEL(label=label)})
    for other in others:
        if other.engine == engine and other.key == key:
            raise ConfigError.at({"key": EditMistake.KEY_TAKEN(engine=engine, label=other.label)})
        if other.engine == engine and other.label == label:
            raise ConfigError.at({"label": EditMistake.LABEL_TAKEN(engine=engine, label=label)})
    return StoredAccount(engine=engine, label=label, key=key)
