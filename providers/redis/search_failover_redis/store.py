"""The Redis store. Each operation is one Lua script, which Redis runs atomically."""

from typing import Any

from search_failover import STORE_FORMAT, CacheBounds, Cursor, StoreUnavailable
from search_failover_redis.connection import RedisConnection

# All records are in one hash, so that eviction takes them all or none. Its fields are #format, #epoch and
# #revision, and for each record KEY and @KEY, the revision that wrote it.
_LEDGER = ("search-failover:ledger",)
_OPEN_LEDGER = f"""
local ledger, seen_epoch, seen_revision = KEYS[1], ARGV[1], tonumber(ARGV[2])
local function begin_epoch(revision)
    local epoch = table.concat(redis.call('TIME'), '.')
    redis.call('HSET', ledger, '#format', {STORE_FORMAT}, '#epoch', epoch, '#revision', revision)
    return epoch
end
local format, epoch, revision = unpack(redis.call('HMGET', ledger, '#format', '#epoch', '#revision'))
if format and tonumber(format) > {STORE_FORMAT} then return redis.error_reply('NEWERFORMAT ' .. format) end
revision = tonumber(revision) or 0
epoch = epoch or begin_epoch(revision)
-- A restart or a failover can bring back an old copy, epoch and all. The run id shows that; for a user who
-- may not read it, a revision that has gone back does.
local info = redis.pcall('INFO', 'server')
local run = type(info) == 'string' and string.match(info, 'run_id:(%x+)') or ''
if seen_epoch == epoch .. run and seen_revision > revision then epoch = begin_epoch(revision) end
epoch = epoch .. run
"""
_CHANGES = f"""{_OPEN_LEDGER}
local after = ARGV[3] == epoch and tonumber(ARGV[4]) or 0
local reply = {{epoch, revision}}
for _, field in ipairs(after < revision and redis.call('HKEYS', ledger) or {{}}) do
    if string.sub(field, 1, 1) == '@' and tonumber(redis.call('HGET', ledger, field)) > after then
        table.insert(reply, string.sub(field, 2))
        table.insert(reply, redis.call('HGET', ledger, string.sub(field, 2)))
    end
end
return reply
"""
_SWAP = f"""{_OPEN_LEDGER}
local key, old, new = unpack(ARGV, 3)
if seen_epoch ~= '' and seen_epoch ~= epoch then return {{'replaced', revision, false}} end
local current = redis.call('HGET', ledger, key)
if (current or '') ~= old then return {{'changed', revision, current}} end
redis.call('HSET', ledger, key, new, '@' .. key, revision + 1, '#revision', revision + 1)
return {{'swapped', revision + 1, false}}
"""

# A hash of answers, beside its #bytes and #uses, and two sorted sets of their keys.
_CACHE = tuple(f"search-failover:{STORE_FORMAT}:{part}" for part in ("answers", "by-use", "by-expiry"))
_OPEN_CACHE = """
local answers, by_use, by_expiry = unpack(KEYS)
local function touch(key)
    redis.call('ZADD', by_use, redis.call('HINCRBY', answers, '#uses', 1), key)
end
local entries = redis.call('ZCARD', by_use)
-- If Redis has evicted one of the three, the others can no longer be kept within bounds.
if entries ~= redis.call('ZCARD', by_expiry) or entries ~= math.max(redis.call('HLEN', answers) - 2, 0) then
    redis.call('UNLINK', unpack(KEYS))
    entries = 0
end
"""
_COUNT = f"{_OPEN_CACHE}return entries"
_DROP = "redis.call('UNLINK', unpack(KEYS))"
_GET = f"""{_OPEN_CACHE}
local value = redis.call('HGET', answers, ARGV[1])
if value then touch(ARGV[1]) end
return value
"""
_PUT = f"""{_OPEN_CACHE}
local key, value, expires, most_entries, most_bytes, now, too_old, page_prefix = unpack(ARGV)
local bytes = redis.call('HINCRBY', answers, '#bytes', #value)
local function drop(victim)
    bytes = redis.call('HINCRBY', answers, '#bytes', 0 - redis.call('HSTRLEN', answers, victim))
    entries = entries - redis.call('HDEL', answers, victim)
    redis.call('ZREM', by_use, victim)
    redis.call('ZREM', by_expiry, victim)
end
drop(key)
for _, victim in ipairs(redis.call('ZRANGEBYSCORE', by_expiry, '-inf', '(' .. too_old)) do drop(victim) end
redis.call('HSET', answers, key, value)
redis.call('ZADD', by_expiry, expires, key)
touch(key)
entries = entries + 1
for _, victim in ipairs(bytes > tonumber(most_bytes) and redis.call('ZRANGE', by_use, 0, -1) or {{}}) do
    if bytes > tonumber(most_bytes) and string.find(victim, page_prefix, 1, true) == 1 then drop(victim) end
end
while entries > 0 and (entries > tonumber(most_entries) or bytes > tonumber(most_bytes)) do
    local expired = redis.call('ZRANGEBYSCORE', by_expiry, '-inf', now, 'LIMIT', 0, 1)[1]
    drop(expired or redis.call('ZRANGE', by_use, 0, 0)[1])
end
"""
_NOWHERE = Cursor("", 0)


class RedisStore:
    def __init__(self, url: str) -> None:
        self._connection = RedisConnection(url)
        self._seen = _NOWHERE
        """The latest revision that our reads and writes have seen."""

    async def changes(self, since: Cursor | None) -> tuple[Cursor, dict[str, bytes]]:
        epoch, revision, *records = await self._run(
            _CHANGES, _LEDGER, *self._seen, *(since or _NOWHERE), shared=True
        )
        self._seen = Cursor(epoch.decode(), revision)
        keys = (key.decode() for key in records[::2])
        return self._seen, dict(zip(keys, records[1::2], strict=True))

    async def swap(self, key: str, old: bytes | None, new: bytes) -> tuple[bool, bytes | None]:
        verdict, revision, current = await self._run(_SWAP, _LEDGER, *self._seen, key, old or b"", new)
        if verdict == b"replaced":
            # The record there may have started again from zero, so it must not replace ours.
            raise StoreUnavailable("Redis was restarted or emptied")
        self._seen = Cursor(self._seen.epoch, revision)
        return (True, new) if verdict == b"swapped" else (False, current)

    async def get_answer(self, key: str) -> bytes | None:
        value: bytes | None = await self._run(_GET, _CACHE, key, shared=True)
        return value

    async def put_answer(self, key: str, value: bytes, expires: float, bounds: CacheBounds) -> None:
        too_old = bounds.now - bounds.keep_expired_s
        limits = bounds.entries, bounds.bytes, bounds.now, too_old, bounds.page_prefix
        await self._run(_PUT, _CACHE, key, value, expires, *limits)

    async def drop_answers(self) -> None:
        await self._run(_DROP, _CACHE)

    async def count_answers(self) -> int:
        return int(await self._run(_COUNT, _CACHE))

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def _run(
        self, script: str, keys: tuple[str, ...], *arguments: str | bytes | float, shared: bool = False
    ) -> Any:
        # Sending the script itself spares a second round trip after each restart; Redis compiles it once.
        return await self._connection.send(("EVAL", script, len(keys), *keys, *arguments), shared=shared)
