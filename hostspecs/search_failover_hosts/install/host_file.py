"""Our entry in one of a host's config files."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import Any

import click

from search_failover.hosting import Locations
from search_failover_hosts import jsonc_edit
from search_failover_hosts.install import toml_edit
from search_failover_hosts.install.specs import SERVER_NAME, Host, Launch, Remote
from search_failover_hosts.writing import write_atomically

_URL_KEYS = ("url", "httpUrl")
_LAUNCH_KEYS = ("type", "command", "args", "cwd", "env", "environment", "envFile", "env_vars")


class HostFile:
    """Edits stay in memory until `save`. `notes` tells of anything of the user's that they replace."""

    def __init__(self, host: Host, path: Path) -> None:
        self.host = host
        self.path = path
        self.notes: list[str] = []
        self._format = _format_of(path.name)
        self._place = self._older_place = (*host.servers, SERVER_NAME)
        with self._explaining():
            self._saved = self._text = jsonc_edit.read_text(path, strict=True)
            if host.newer_servers and self._has_newer_layout():
                self.host, self._place = host.newer, (*host.newer_servers, SERVER_NAME)
            self.entry = self._table(self._place)
        # Remembers an empty file or table that was there before us, which nothing else would tell from ours.
        digest = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:20]
        self._receipt = Locations.of(os.environ).ledger.with_name("installs") / digest
        self._found_empty: int | None = None
        self._unwanted = False

    @property
    def changed(self) -> bool:
        return self._text != self._saved

    def add(self, server: Launch | Remote) -> None:
        """Write our entry, or bring it up to date while keeping what the user added to it."""
        wanted = self.host.entry(server)
        with self._explaining():
            if self.entry is None:
                self._found_empty = next(filter(self._is_bare, range(len(self._place))), None)
                self._set((), wanted)
            elif isinstance(server, Remote):
                self._point_at(self.entry, server, wanted)
            elif self.entry.keys() & _URL_KEYS:
                raise ValueError(f"its {SERVER_NAME} is a remote server; uninstall that first to replace it")
            else:
                self._update_env(wanted.pop(self.host.env_key, {}))
                self._update_command(self.entry, wanted)
            if self.entry and (self.entry.get("enabled") is False or self.entry.get("disabled") is True):
                self.notes.append(f"The entry is switched off; switch it on in {self.host.title}.")
            for key, value in self.host.top_level.items():
                if key not in self._format.loads(self._text):
                    self._text = toml_edit.add_signed(self._text, key, value)
                    self.notes.append(f"The top-level {key} = {value} goes with it.")

    def remove(self) -> None:
        """Remove our entry, and the tables or the file that exist only for it."""
        if self.entry is None:
            return
        with self._explaining():
            if self.host.top_level:
                self._text = toml_edit.remove_signed(self._text)
            self._remove(self._place)
            if self._older_place != self._place:
                self._remove(self._older_place)
            users_depth = int(self._receipt.read_bytes()) if self._receipt.exists() else -1
            for depth in range(len(self.host.servers), max(users_depth, 0), -1):
                if self._is_bare(depth):
                    self._remove(self._place[:depth])
            self._unwanted = users_depth < 0 and self._is_bare(0) and not self.path.is_symlink()

    def save(self) -> None:
        with self._explaining():
            self._format.loads(self._text)
            if self._unwanted:
                self.path.unlink()
            else:
                jsonc_edit.write_text(self.path, self._text)
        with suppress(OSError):
            if self._found_empty is not None:
                write_atomically(self._receipt, b"%d" % self._found_empty)
            elif self.entry is None or self._table(self._place) is None:
                self._receipt.unlink()

    def _has_newer_layout(self) -> bool:
        """Whether our entry belongs in the newer table: it is there, or the table is and we are nowhere."""
        servers = self._table(self.host.newer_servers)
        # In the older layout, this could be a server that happens to have the table's name.
        if servers is None or isinstance(servers.get("type"), str):
            return False
        return SERVER_NAME in servers or self._table(self._older_place) is None

    def _point_at(self, entry: dict[str, Any], remote: Remote, wanted: dict[str, Any]) -> None:
        variables = self._table((*self._place, self.host.env_key)) or {}
        if own := sorted(variables.keys() - set(Locations.VARIABLES)):
            raise ValueError(f"its {SERVER_NAME} sets {', '.join(own)}; uninstall that first to replace it")
        if "command" in entry:
            self.notes.append("The entry used to start a program on this machine.")
        self._update_token(entry, remote, wanted)
        self._update(entry, wanted)
        for key in entry.keys() & {*_LAUNCH_KEYS, *_URL_KEYS} - wanted.keys():
            self._remove((*self._place, key))

    def _update_token(self, entry: dict[str, Any], remote: Remote, wanted: dict[str, Any]) -> None:
        """Other headers stay. So does a token that the user wrote in, but only for the same address."""
        headers, key = self._table((*self._place, "headers")), self.host.token_variable_key
        if key and key in entry and key not in wanted:
            self._remove((*self._place, key))
        if headers is None:
            return
        ours = wanted.pop("headers", {})
        same_server = remote.url in map(entry.get, _URL_KEYS)
        for name, value in headers.items():
            stays = value == ours.get(name) if ours else same_server and remote.token_variable
            if name.lower() == "authorization" and not stays:
                self._remove((*self._place, "headers", name))
                self.notes.append("The entry's earlier Authorization header is gone.")
        for name, value in ours.items():
            if headers.get(name) != value:
                self._set(("headers", name), value)

    def _update_command(self, entry: dict[str, Any], wanted: dict[str, Any]) -> None:
        old = entry.get("command")
        program, *arguments = old if isinstance(old, list) and old else [old]
        if PureWindowsPath(str(program)).stem == SERVER_NAME:
            # The arguments are the user's own choice, such as --without.
            wanted.pop("args", None)
            if self.host.command_is_list:
                wanted["command"] += arguments
        elif program:
            self.notes.append(f"The entry used to start {program!r}.")
        self._update(entry, wanted)

    def _update(self, entry: dict[str, Any], wanted: dict[str, Any], within: Sequence[str] = ()) -> None:
        for key, value in wanted.items():
            current = entry.get(key)
            long_enough = isinstance(value, int) and isinstance(current, int | float) and current >= value
            if isinstance(value, dict) and isinstance(current, dict):
                self._update(current, value, (*within, key))
            elif current != value and not long_enough:
                self._set((*within, key), value)

    def _update_env(self, wanted: dict[str, str]) -> None:
        key = self.host.env_key
        current = self._table((*self._place, key))
        if current is None:
            if wanted:
                self._set((key,), wanted)
            return
        for name, value in wanted.items():
            if current.get(name) != value:
                self._set((key, name), value)
        for name in Locations.VARIABLES:
            if name in current and current[name] != wanted.get(name):
                self.notes.append(f"The entry had {name}={current[name]!r}; it now follows this shell.")
                if name not in wanted:
                    self._remove((*self._place, key, name))

    def _table(self, path: Sequence[str]) -> dict[str, Any] | None:
        table = self._format.loads(self._text)
        for depth in range(len(path) + 1):
            if not isinstance(table, dict):
                raise ValueError(f"{'.'.join(path[:depth]) or 'its top level'} should hold keys and values")
            if depth < len(path) and (table := table.get(path[depth])) is None:
                return None
        return dict(table)

    def _is_bare(self, depth: int) -> bool:
        """Whether the file, or the JSON object `depth` keys down, is there but holds not even a comment."""
        squeezed = "".join(self._text.split())
        if depth == 0:
            return self.path.exists() and squeezed in ("", "{}")
        return self._table(self._place[:depth]) == {} and f'"{self._place[depth - 1]}":{{}}' in squeezed

    def _set(self, keys: Sequence[str], value: object) -> None:
        self._text = self._format.set_value(self._text, (*self._place, *keys), value)

    def _remove(self, path: Sequence[str]) -> None:
        self._text = self._format.remove_value(self._text, path)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, RecursionError) as error:
            reason = getattr(error, "strerror", None) or error
            raise click.ClickException(f"{self.path} was left untouched: {reason}.") from None


def snippet(host: Host, server: Launch | Remote) -> str:
    """A file of the host's that holds only our entry."""
    text: str = _format_of(host.files[0]).set_value("", (*host.servers, SERVER_NAME), host.entry(server))
    return "".join(f"{key} = {value}\n\n" for key, value in host.top_level.items()) + text


def _format_of(name: str) -> Any:
    return toml_edit if name.endswith(".toml") else jsonc_edit
