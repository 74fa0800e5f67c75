"""Loopback servers that speak each provider's protocol, with scriptable faults and latency.

    with Simulator() as simulator:
        tavily = simulator["tavily"]
        config = {"providers": [{"name": "tavily", "base_url": tavily.base_url}]}
        environ = {"TAVILY_API_KEY": tavily.key("a")}
        tavily.fail("quota_exhausted", times=1)

`Provider` describes the knobs. To add a protocol, drop `NAME.py` with one `Provider` subclass
into `protocols/`.
"""

from .messages import Reply, Request
from .provider import Provider
from .server import Simulator

__all__ = ["Provider", "Reply", "Request", "Simulator"]
