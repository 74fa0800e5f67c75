"""What engines and the transport tell each other through the `extensions` of httpx requests and responses."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Literal

HANDSHAKE = "search_failover.handshake"
BODY_END = "body_end"
BodyEnd = Literal["exact", "close", "surplus"]
"""How a body ended. Once it has been read, this is the response's `BODY_END` extension.

"exact": where its length, its chunks or its compression said that it would.
"close": the server hung up, which it does both when it has finished and when it has crashed.
"surplus": more of a page followed than `Content-Length` declared, and was left out.
"""

BROWSER_HANDSHAKE: Mapping[str, Any] = MappingProxyType({HANDSHAKE: "browser"})
"""Send this request, and its redirects, with Chrome's TLS and HTTP/2 handshake and Chrome's headers.

An engine that uses it lists `curl_cffi` among its dependencies. Without that, the request is an ordinary one.
"""
