"""Takes keys out of replies that are to be published, where even a piece of one must not remain."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable
from urllib.parse import quote, urlsplit

import httpx

from search_failover.testing.attempts import with_body

PLACEHOLDER = "SCRUBBED"
# Shorter pieces would match ordinary words, such as a provider's name in a key's prefix.
_PIECE_CHARS = 12
_REST_OF_KEY = r"(?:[\w%+/.=-]|\\/)*"
_ELISION = r"[\w-]{0,24}(?:\*{2,64}|\.{3}|…|\\u2026)[\w-]{0,8}"
_SECRET_FIELD = re.compile(
    r'("(?:\w{0,24}_)?(?:token|accessToken|secret|password|api_?key|email)"\s*:\s*")(?:[^"\\]|\\.)+', re.I
)
_PERSONAL_HEADER = re.compile(
    r"set-cookie|authorization|connection|keep-alive"
    r"|.*-(id|ip|for|ray|key|token|user|email|account|project|organi[sz]ation)"
)


def traces_of(key: str) -> re.Pattern[str]:
    """Matches the key as providers echo it: whole or cut, escaped or in base64, or masked but for its end."""
    spellings = {key, quote(key, safe=""), json.dumps(key)[1:-1].replace("/", r"\/")}
    spellings |= {b64encode(f"{before}{key}".encode()).decode().rstrip("=") for before in ("", ":", "x:")}
    pieces = {
        spelling[start : start + _PIECE_CHARS]
        for spelling in spellings
        for start in range(max(1, len(spelling) - _PIECE_CHARS + 1))
    }
    any_piece = "|".join(map(re.escape, sorted(pieces)))
    return re.compile(f"(?:{any_piece}){_REST_OF_KEY}|{_ELISION}{re.escape(key[-4:])}", re.I | re.A)


class Scrubber:
    def __init__(self, keys: Iterable[str], base_url: str | None = None) -> None:
        self._patterns = [traces_of(key) for key in keys if key]
        if base_url:
            site = urlsplit(base_url)
            self._patterns += [re.compile(re.escape(part)) for part in (site.password, site.hostname) if part]

    def text(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub(PLACEHOLDER, text)
        return _SECRET_FIELD.sub(rf"\1{PLACEHOLDER}", text)

    def response(self, response: httpx.Response) -> httpx.Response:
        headers = [
            (name.encode(), self.text(value).encode())
            for name, value in response.headers.multi_items()
            if not _PERSONAL_HEADER.fullmatch(name)
        ]
        body = self.text(response.content.decode(errors="surrogateescape"))
        head = httpx.Response(response.status_code, headers=headers)
        return with_body(head, body.encode(errors="surrogateescape"))
