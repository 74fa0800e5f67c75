"""The Redis store for search-failover, with which several machines share counts, cooldowns and the cache."""

from search_failover import Store, hookimpl


@hookimpl
def open_store(url: str | None) -> Store | None:
    if not (url and url.lower().startswith(("redis://", "rediss://"))):
        return None
    from search_failover_redis.store import RedisStore  # redis-py is slow to import

    return RedisStore(url)
