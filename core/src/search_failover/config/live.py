"""Keeps the resolved config in step with the files, so that edits apply to the next call."""

import os
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from search_failover.config.accounts import read_key_file
from search_failover.config.files import Locations, Unreadable, blaming, read_config, read_json
from search_failover.config.model import Config, validate
from search_failover.config.project import FILE
from search_failover.config.resolved import PROVIDERS_VARIABLE, InstallAdvice, ResolvedConfig, resolve_config
from search_failover.models.errors import ConfigError
from search_failover.models.notes import Fix, Mistake, Remark, misspelt
from search_failover.plugin.discovery import Plugins
from search_failover.text.variables import variable

# Programs get installed and signed in to without any file of ours changing.
RECHECK_S = 60


class ConfigWatcher:
    """Holds the latest good `ResolvedConfig`, and makes a new one when a file changes."""

    def __init__(
        self,
        config: Mapping[str, Any] | str | os.PathLike[str] | None,
        environ: Mapping[str, str],
        plugins: Plugins,
        without: Collection[str],
        install_advice: InstallAdvice | None = None,
    ) -> None:
        self._given = dict(config) if isinstance(config, Mapping) else None
        self.locations = Locations.of(environ)
        if config is not None:
            path = self.locations.config if isinstance(config, Mapping) else Path(config)
            self.locations = replace(self.locations, config=path, project_config=None)
        self._environ = environ
        self._plugins = plugins
        self._install_advice = install_advice or (lambda name: Fix.INSTALL_BY_NAME(engine=name))
        self._without = (
            " ".join([without] if isinstance(without, str) else without).lower().replace(",", " ").split()
        )
        watched = (self.locations.config, self.locations.keys, self.locations.project_config)
        self._watched = [str(path) for path in watched if path]
        self._seen: object = None
        self._last_good: tuple[object, object] | None = None
        self._current: ResolvedConfig | None = None
        self.error: ConfigError | None = None

    @property
    def source(self) -> str:
        if self._given is not None:
            return "the config passed to Gateway"
        files = [path for path in (self.locations.config, self.locations.project_config) if path]
        return " + ".join(str(path.absolute()) for path in files if os.path.exists(path)) or "defaults"  # noqa: PTH110

    def current(self) -> ResolvedConfig:
        """The latest good config. Raises only if there has never been one."""
        seen = (time.monotonic() // RECHECK_S, *map(_stamp, self._watched))
        if seen != self._seen or isinstance(self.error, Unreadable):
            self._seen = seen
            self._reload()
        if self._current is None:
            assert self.error
            raise ConfigError(self.error.note, self.error.places)
        return self._current

    @property
    def overrides(self) -> list[str]:
        """The variable and the file that override the user's config, where they are set."""
        project = self.locations.project_config
        return [
            *([PROVIDERS_VARIABLE] if variable(self._environ, PROVIDERS_VARIABLE) else ()),
            *([str(project.absolute())] if project and os.path.exists(project) else ()),  # noqa: PTH110
        ]

    def build(self, settings: object, project: object = None, *, alone: bool = False) -> ResolvedConfig:
        """Resolves these settings as the user's config. `alone` ignores SEARCH_FAILOVER_PROVIDERS."""
        environ = {**self._environ, PROVIDERS_VARIABLE: ""} if alone else self._environ
        without = self._left_out()
        stored = read_key_file(self.locations.keys)
        source = "the config" if self._given is not None else self.locations.config
        with blaming(source):
            config = validate(Config, settings)
        return resolve_config(
            config,
            self._plugins,
            environ,
            stored,
            source=source,
            project=project,
            without=without,
            install_advice=self._install_advice,
        )

    def _left_out(self) -> set[str]:
        """The providers that `without` names. A misspelling is an error, since it would leave one on."""
        names = self._plugins.names
        for word in self._without:
            if word not in names and (meant := misspelt(word, names)):
                raise ConfigError(f"without: there is no engine {word!r}. Did you mean {meant!r}?")
        return {names.get(word, word) for word in self._without}

    def _reload(self) -> None:
        try:
            files = self._read_settings(), self._read_project()
            self._current = self.build(*files)
            self._last_good, self.error = files, None
        except ConfigError as error:
            self.error = error
            if self._last_good:
                # With the keys as they are now, if they can be read: one may have been removed.
                with suppress(ConfigError):
                    self._current = self.build(*self._last_good)
            if self._current:
                notes = [note for note in self._current.notes if note.kind is not Remark.LAST_GOOD_CONFIG]
                self._current = replace(
                    self._current, notes=[*notes, Remark.LAST_GOOD_CONFIG(mistake=error.note)]
                )

    def _read_settings(self) -> object:
        if self._given is not None:
            return self._given
        settings = read_config(self.locations.config)
        if settings is None and self.locations.project_config is None:
            raise ConfigError(Mistake.NO_CONFIG(file=str(self.locations.config)))
        return {} if settings is None else settings

    def _read_project(self) -> object:
        with blaming(FILE):
            return (path := self.locations.project_config) and read_json(path)


def _stamp(path: str) -> tuple[int, ...] | None:
    try:
        stat = os.stat(path)  # noqa: PTH116 - this runs on every call
    except OSError:
        return None
    return stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino
