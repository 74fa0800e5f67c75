"""The plugin that gives core the `passages` package, which is imported only when a call needs it."""

from search_failover import PassageFinder, hookimpl


@hookimpl(trylast=True)
def passage_finder() -> PassageFinder:
    from search_failover_local import passages

    return passages
