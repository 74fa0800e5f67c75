"""Keeps the lineup in step with the files, so that edits apply to the next call."""

import os
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from search_failover.config.files import Locations, Unreadable, blaming, read_json
from search_failover.config.keys import KeyFile
from search_failover.config.lineup import Lineup, build_lineup
from search_failover.config.model import Config, validate
from search_failover.config.project import ProjectOverlay
from search_failover.errors import ConfigError
from search_failover.plugin.discovery import Plugins

# Programs get installed and signed in to without any file of ours changing.
RECHECK_S = 60
_LAST_GOOD = "The last good config is still in use."


class LiveLineup:
    def __init__(
        self,
        config: Mapping[str, Any] | str | os.PathLike[str] | None,
        environ: Mapping[str, str],
        plugins: Plugins,
        without: Collection[str],
    ) -> None:
        self._given = dict(config) if isinstance(config, Mapping) else None
        self.locations = Locations.of(environ)
        if config is not None:
            path = self.locations.config if isinstance(config, Mapping) else Path(config)
            self.locations = replace(self.locations, config=path, project_config=None)
        self._environ = environ
        self._plugins = plugins
        self._without = (
            " ".join([without] if isinstance(without, str) else without).lower().replace(",", " ").split()
        )
        watched = (self.locations.config, self.locations.keys, self.locations.project_config)
        self._watched = [str(path) for path in watched if path]
        self._seen: object = None
        self._last_good: tuple[object, ProjectOverlay | None] | None = None
        self._current: Lineup | None = None
        self.error: ConfigError | None = None

    @property
    def source(self) -> str:
        if self._given is not None:
            return "the config passed to Gateway"
        files = [path for path in (self.locations.config, self.locations.project_config) if path]
        return " + ".join(str(path.absolute()) for path in files if os.path.exists(path)) or "defaults"  # noqa: PTH110

    def current(self) -> Lineup:
        """The latest good lineup. Raises only if there has never been one."""
        seen = (time.monotonic() // RECHECK_S, *map(_stamp, self._watched))
        if seen != self._seen or isinstance(self.error, Unreadable):
            self._seen = seen
            self._reload()
        if self._current is None:
            assert self.error
            raise ConfigError(str(self.error), self.error.mistakes)
        return self._current

    def build(self, settings: object, overlay: ProjectOverlay | None = None) -> Lineup:
        without = self._left_out()
        stored = KeyFile(self.locations.keys).accounts()
        with blaming("the config" if self._given is not None else self.locations.config):
            config = validate(Config, settings)
            return build_lineup(config, self._plugins, self._environ, stored, overlay, without)

    def _left_out(self) -> set[str]:
        """A name may be of an engine that is not installed, but a near miss would leave one on."""
        names = self._plugins.names
        for word in self._without:
            if word not in names and (meant := get_close_matches(word, names, n=1, cutoff=0.75)):
                raise ConfigError(f"without: there is no engine {word!r}. Did you mean {meant[0]!r}?")
        return {names[word] for word in self._without if word in names}

    def _reload(self) -> None:
        try:
            files = self._read_settings(), self._read_overlay()
            self._current = self.build(*files)
            self._last_good, self.error = files, None
        except ConfigError as error:
            self.error = error
            if self._last_good:
                # With the keys as they are now, if they can be read: one may have been removed.
                with suppress(ConfigError):
                    self._current = self.build(*self._last_good)
            if self._current:
                notes = [note for note in self._current.notes if not note.startswith(_LAST_GOOD)]
                self._current = replace(self._current, notes=[*notes, f"{_LAST_GOOD} {error}"])

    def _read_settings(self) -> object:
        if self._given is not None:
            return self._given
        with blaming(self.locations.config):
            settings = read_json(self.locations.config)
        if settings is None and self.locations.project_config is None:
            raise ConfigError(
                f"The config file {self.locations.config} does not exist. "
                "Create it, or correct SEARCH_FAILOVER_CONFIG if that names it."
            )
        return {} if settings is None else settings

    def _read_overlay(self) -> ProjectOverlay | None:
        if not (path := self.locations.project_config):
            return None
        with blaming(f"./{path}"):
            settings = read_json(path)
            return None if settings is None else ProjectOverlay(settings, self._plugins)


def _stamp(path: str) -> tuple[int, ...] | None:
    try:
        stat = os.stat(path)  # noqa: PTH116 - this runs on every call
    except OSError:
        return None
    return stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino
