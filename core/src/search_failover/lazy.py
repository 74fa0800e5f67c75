"""Lets a module offer names without importing them, so that no start pays for what it does not use."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def loader(namespace: dict[str, Any], homes: str) -> Callable[[str], Any]:
    """A module's `__getattr__`, which finds a name of its `__all__` in the first of `homes` to have it."""

    def load(name: str) -> Any:
        for home in homes.split() if name in namespace["__all__"] else ():
            if name in (offered := vars(import_module(f"search_failover.{home}"))):
                return namespace.setdefault(name, offered[name])
        raise AttributeError(f"module {namespace['__name__']!r} has no attribute {name!r}")

    namespace["__dir__"] = lambda: sorted({*namespace, *namespace["__all__"]})
    return load
