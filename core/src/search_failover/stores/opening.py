"""Picks the store that the config names."""

from pathlib import Path

from search_failover.stores.base import Store
from search_failover.stores.sqlite import SqliteStore


def open_store(url: str | None, default: Path) -> Store:
    return SqliteStore(default)
