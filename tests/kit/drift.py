"""Asks each keyless engine once, and fails on a reply that it misreads: `python -m tests.kit.drift`.

A provider that refuses this address, or is down, shows nothing about the engine and is only reported.
"""

import asyncio
import re
import sys

from search_failover import CallFailed, Gateway, installed_engines
from tests.kit.simulated import is_simulated

QUERY = "python release notes"
NO_REPLY = ("auth_failure", "quota_exhausted", "rate_limited", "timeout", "network")
REFUSED_OR_DOWN = re.compile(r"http_(403|5\d\d)")


def keyless_engines():
    """Those that ask a provider at its usual address."""
    return [
        engine
        for engine in installed_engines()
        if is_simulated(engine.name) and not engine.base_url_variable
        if engine.keyless != "never" or not engine.key_variable
    ]


async def verdict(engine, base_url=None, **options):
    """`right`, `misread` or `unanswered`, and what the engine made of the reply."""
    entry = {"name": engine.name, "base_url": base_url, **({"keyless": True} if engine.key_variable else {})}
    config = {"providers": [entry], "store": "memory", "defaults": {"total_budget_ms": 60_000}}
    async with Gateway(config, environ={}, refresh_usage=False, **options) as gateway:
        try:
            if engine.role == "fetch":
                page = await gateway.fetch(engine.probe_urls[0], provider=engine.name)
                return "right", f"{page.total_chars} characters"
            reply = await gateway.search(QUERY, provider=engine.name)
        except CallFailed as failure:
            step = failure.chain[0]
            unanswered = step.outcome in NO_REPLY or REFUSED_OR_DOWN.match(step.detail or "")
            return "unanswered" if unanswered else "misread", f"{step.outcome}: {step.detail}"
    whole = [result for result in reply.results if result.snippet and result.title != result.url]
    return (
        "right" if whole else "misread",
        f"{len(whole)} of {len(reply.results)} results have a title and text",
    )


async def main():
    verdicts = []
    for engine in keyless_engines():
        found, remark = await verdict(engine)
        print(f"{engine.name} {engine.role}: {found} ({remark})")
        verdicts.append(found)
    return int("misread" in verdicts or "right" not in verdicts)


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
