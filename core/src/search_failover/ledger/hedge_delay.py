"""How long to wait for an engine before another starts beside it, learned from its latest answers."""

import math

FIRST_DELAY_S = 2.5
_LEAST_DELAY_S = 0.5
_FEW, _ENOUGH = 3, 8
_NEVER_A_STALL_MS = 1500
_SLOW_IN_A_ROW = 4


def hedge_delay_s(latencies_ms: list[int], outlasted_ms: int) -> float:
    """A margin over the 95th percentile of the usual latencies. With few of them, it errs on the long side.

    `outlasted_ms` is how long a request had run when it was last cancelled unfinished.
    """
    usual = _without_stalls(latencies_ms)
    if len(latencies_ms) >= _ENOUGH:
        least = _LEAST_DELAY_S
    elif len(latencies_ms) >= _FEW:
        least = min(FIRST_DELAY_S, max(2 * _LEAST_DELAY_S, 4 * usual[-1] / 1000))
    else:
        least = FIRST_DELAY_S
    # Where stalls are common, a late request is more likely one of them, and a hedge more often pays.
    stalls_often = len(latencies_ms) - len(usual) > max(2, len(latencies_ms) / 16)
    margin = 1.1 if stalls_often else 1.75
    return max(least, margin * quantile(usual, 0.95) / 1000 if usual else 0, 1.5 * outlasted_ms / 1000)


def quantile(ordered: list[int], share: float) -> int:
    return ordered[math.ceil(share * len(ordered)) - 1]


def _without_stalls(latencies_ms: list[int]) -> list[int]:
    """The latencies in order, without outliers. Stalls are what a hedge is for, so they must not delay it."""
    ordered = sorted(latencies_ms)
    if not ordered or ordered[-1] <= _NEVER_A_STALL_MS:
        return ordered
    # Latencies spread by ratio, and the faster half, which holds no stall, shows how widely.
    median = quantile(ordered, 0.5)
    spread = median / max(1, quantile(ordered, 0.15))
    fence = max(_NEVER_A_STALL_MS, median * min(max(4, spread**3), 16))
    if min(latencies_ms[-_SLOW_IN_A_ROW:]) > fence:
        return ordered  # The engine has become slow.
    return [latency for latency in ordered if latency <= fence]
