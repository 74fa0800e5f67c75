"""What an engine may ask of the transport, as `extensions=` of one httpx request."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

HANDSHAKE = "search_failover.handshake"

BROWSER_HANDSHAKE: Mapping[str, Any] = MappingProxyType({HANDSHAKE: "browser"})
"""Send this request, and its redirects, with Chrome's TLS and HTTP/2 handshake and Chrome's headers."""
