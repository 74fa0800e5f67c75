"""The data of the settings page's chart: each engine's requests, failures and cost, day by day."""

from typing import Any

from search_failover import Gateway, GatewayError
from search_failover_hosts.counting import DAYS_OF_TOTALS, daily_totals
from search_failover_hosts.usage import report, total


async def history(gateway: Gateway) -> list[dict[str, Any]] | None:
    """One item for each day that is kept, oldest first. None if the config or the store cannot be read."""
    try:
        days = await daily_totals(gateway, DAYS_OF_TOTALS)
    except GatewayError:
        return None
    items = []
    for day, totals in days.items():
        whole, rows = total({day: totals}), report({day: totals}, "engine")
        engines = {row.name: [row.requests, row.failures, row.cost] for row in rows if row.requests}
        calls = {"calls": whole.calls, "rescued": whole.rescued, "cached": whole.cached}
        items.append({"day": day, **calls, "engines": engines})
    return items
