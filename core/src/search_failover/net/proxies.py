"""Which proxy, if any, a URL goes through. httpx's own reading crashes on common NO_PROXY entries."""

import re
import urllib.request
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit

from search_failover.models.errors import NetworkError
from search_failover.text.variables import variable

_DOTLESS = "<local>"
# What Windows and macOS exempt from their proxy by default.
_LOCAL_NETWORK = (_DOTLESS, ".local", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16")


def proxy_url(value: str) -> str:
    """`value` as httpx wants it. No scheme means http, and `socks://` means SOCKS 5."""
    scheme, _, rest = value.strip().rpartition("://")
    scheme = {"": "http", "socks": "socks5"}.get(scheme.lower(), scheme.lower())
    with suppress(ValueError):
        parts = urlsplit(f"{scheme}://{rest}")
        if scheme in ("http", "https", "socks5", "socks5h") and parts.hostname and parts.port != 0:
            return f"{scheme}://{rest}"
    raise ValueError("must be an http://, https:// or socks5:// address")


@dataclass(frozen=True, slots=True)
class Proxies:
    http: str = ""
    https: str = ""
    bypass: tuple[str, ...] = ()

    @classmethod
    def of(cls, configured: str | None, environ: Mapping[str, str]) -> "Proxies":
        def either_case(name: str) -> str:
            return variable(environ, name) or variable(environ, name.lower())

        http = configured or either_case("HTTP_PROXY") or either_case("ALL_PROXY")
        https = configured or either_case("HTTPS_PROXY") or either_case("ALL_PROXY")
        bypass = tuple(filter(None, re.split(r"[,;\s]+", either_case("NO_PROXY").lower())))
        if not http and not https and (system := _system_proxies()):
            return cls(system.get("http", ""), system.get("https", ""), (*bypass, *_LOCAL_NETWORK))
        return cls(http, https, bypass)

    def __repr__(self) -> str:
        return f"Proxies({self.shown})"

    @property
    def shown(self) -> str | None:
        """The proxy, without its credentials."""
        return re.sub(r"(^|(?<=://))(?!\w+://).*@", "***@", self.https or self.http) or None

    def route(self, scheme: str, host: str, port: int | None) -> str | None:
        proxy = self.https if scheme == "https" else self.http
        if not proxy or _goes_direct(host, port or (443 if scheme == "https" else 80), self.bypass):
            return None
        try:
            return proxy_url(proxy)
        except ValueError as error:
            # Going direct instead would show the traffic to the network that the user is avoiding.
            raise NetworkError(f"the proxy variable {error}") from None


def _system_proxies() -> dict[str, str]:
    """The proxy in the system's settings. `getproxies` would read `os.environ` in their place."""
    for reader in ("getproxies_registry", "getproxies_macosx_sysconf"):
        if read := getattr(urllib.request, reader, None):
            # Windows does not say which SOCKS it means, and Python guesses the older.
            return {scheme: url.replace("socks4://", "socks5://") for scheme, url in read().items()}
    return {}


@lru_cache(maxsize=256)
def _goes_direct(host: str, port: int, bypass: tuple[str, ...]) -> bool:
    return any(_covers(entry, host, port) for entry in ("localhost", "127.0.0.0/8", "::1", *bypass))


def _covers(entry: str, host: str, port: int) -> bool:
    if entry == _DOTLESS:
        return "." not in host and ":" not in host
    if with_port := re.fullmatch(r"(\[.*\]|[^:]*):(\d+)", entry):
        return with_port[2] == str(port) and _covers(with_port[1], host, port)
    with suppress(ValueError):
        return ip_address(host) in ip_network(re.sub(r"[\[\]]", "", entry), strict=False)
    return entry == "*" or f".{host}".endswith(f".{entry.lstrip('*.')}")
