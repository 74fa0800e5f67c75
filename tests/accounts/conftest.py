import gc
import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from search_failover.plugin import discovery
from search_failover_hosts.accounts.key_file import KeyFile
from search_failover_hosts.cli import cli


@pytest.fixture
def run(installation, monkeypatch):
    """The command line without a new process. A thread keeps its event loop and signals apart."""
    # On Windows, rich would leave the last column unused when the output is not a terminal.
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: False)

    def invoke(*arguments, input=None, charset="utf-8", **environ):
        variables = {**installation.environ, "COLUMNS": "80", **environ}
        with ThreadPoolExecutor(1) as thread:
            runner = CliRunner(charset, variables, catch_exceptions=False)
            return thread.submit(runner.invoke, cli, arguments, input).result()

    yield invoke
    gc.unfreeze()
    for name in ("search_failover", "search_failover_hosts"):
        logging.getLogger(name).setLevel(logging.NOTSET)


@pytest.fixture
def key_file(home):
    return KeyFile(home / "keys.json")


@pytest.fixture
def change_plugins(monkeypatch):
    """Makes the installed plugins seem to lack some, or to have others."""

    def change(*, without=(), adding=()):
        found = discovery.entry_points(group="search_failover")
        entries = [*(entry for entry in found if entry.name not in without), *adding]
        monkeypatch.setattr(discovery, "entry_points", lambda group: entries)

    return change
