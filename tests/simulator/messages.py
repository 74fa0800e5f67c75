"""HTTP requests and replies."""

import json
import time
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit


class Headers(dict):
    """Holds lower-case names and finds them in any case."""

    def __getitem__(self, name):
        return super().__getitem__(name.lower())

    def __contains__(self, name):
        return super().__contains__(name.lower())

    def get(self, name, default=None):
        return super().get(name.lower(), default)


@dataclass
class Request:
    method: str
    path: str
    headers: Headers
    params: dict
    """The query string and any form fields."""
    json: object = None
    key: str | None = None
    kind: str | None = None
    """search, fetch or usage; None for an unknown route."""
    query: str | None = None
    """The words and operators of a valid search."""
    url: str | None = None
    """The page that a valid fetch asked for."""
    at: float = field(default_factory=time.monotonic)
    status: int | None = None
    """None if no reply is to be sent."""
    fault: object = None
    abandoned: bool = False
    """The client hung up before the whole reply was sent."""

    @classmethod
    def from_head(cls, head):
        first, *lines = head.decode("latin-1").split("\r\n")
        method, target, _ = first.split(" ")
        url = urlsplit(target)
        fields = (line.partition(":") for line in lines)
        headers = Headers((name.lower(), value.strip()) for name, _, value in fields)
        return cls(method, url.path, headers, dict(parse_qsl(url.query, keep_blank_values=True)))

    def read_body(self, body):
        content_type = self.headers.get("content-type", "")
        if "x-www-form-urlencoded" in content_type:
            self.params.update(parse_qsl(body.decode(), keep_blank_values=True))
        elif "json" in content_type and body:
            try:
                self.json = json.loads(body)
            except ValueError:
                self.json = None

    @property
    def bearer(self):
        value = self.headers.get("authorization")
        return value and (value[7:] if value.startswith("Bearer ") else f"malformed {value}")


@dataclass
class Reply:
    """Text and bytes are sent as they are, anything else as JSON."""

    status: int = 200
    body: object = ""
    headers: dict | None = None

    def content(self):
        if isinstance(self.body, bytes):
            return self.body
        return (self.body if isinstance(self.body, str) else json.dumps(self.body)).encode()

    def head(self, length):
        """The status line and headers; a `length` of None announces chunks."""
        is_html = isinstance(self.body, str) and self.body.lstrip().startswith("<")
        headers = {"content-type": "text/html; charset=utf-8" if is_html else "application/json"}
        headers |= {"transfer-encoding": "chunked"} if length is None else {"content-length": length}
        headers |= {name.lower(): value for name, value in (self.headers or {}).items()}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        return f"HTTP/1.1 {self.status} Simulated\r\n{lines}\r\n".encode()


class Refusal(Exception):
    """Raised by a protocol to answer at once with `reply`."""

    def __init__(self, reply):
        self.reply = reply
