"""Checks the address of a user's own search server before it is saved."""

import re
from collections.abc import Mapping
from typing import Any

from search_failover import CallFailed, Gateway, InvalidRequest, Step

_QUERY = "python programming language"
_SEARCH_PATH = re.compile(r"/search/?(\?.*)?$")


def readings(typed: str) -> list[str]:
    """What the user may mean, in order. People paste the address with `/search`, as other apps want it."""
    front_page = _SEARCH_PATH.sub("", typed)
    return [front_page] if "?" in typed else list(dict.fromkeys([front_page, typed]))


async def failure_of(entry: Mapping[str, Any], network: object) -> Step | None:
    """Searches once with only this `providers` entry, and records nothing. None unless it failed."""
    config = {"providers": [{**entry, "enabled": True}], "network": network or {}, "store": "memory"}
    async with Gateway(config, refresh_usage=False) as gateway:
        try:
            await gateway.search(_QUERY, provider=entry["name"], max_results=1)
        except CallFailed as failure:
            return failure.chain[0]
        except InvalidRequest:  # An override, such as a project's file, leaves the engine out.
            pass
    return None
