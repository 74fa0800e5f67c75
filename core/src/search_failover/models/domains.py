"""Reads and applies domain filters. A filter is a host, which covers its subdomains, and an optional path."""

import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import unquote

_LONGEST = 2048
_DOMAIN = re.compile(
    r"(?:site:)?(?:[a-z]+://)?(?:[^/@]*@)?\*?\.?(?:www\.(?=[^/.]+\.[^/.]))?"
    r"(?P<host>[^/:?#]+?)\.?(?::\d+)?(?P<path>/[^?#]*)?(?:[?#].*)?"
)
_HOST_NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")


def domain_named(word: str) -> str | None:
    """The filter that a domain, a URL or a `site:` operator means. A leading `www.` means the site."""
    with suppress(UnicodeError):
        if len(word) <= _LONGEST and (found := _DOMAIN.fullmatch(word.lower())):
            host = found["host"].encode("idna").decode()
            if len(host) <= 253 and _HOST_NAME.fullmatch(host):
                return host + unquote(found["path"] or "").rstrip("/*")
    return None


def under(place: str, domains: Iterable[str]) -> bool:
    """Whether any of the filters covers `place`, a host with or without a path."""
    host, _, path = place.partition("/")
    for domain in domains:
        site, _, prefix = domain.partition("/")
        within = not prefix or f"{unquote(path).lower()}/".startswith(f"{prefix}/")
        if within and f".{host}".endswith(f".{site}"):
            return True
    return False


def hosts_of(domains: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(domain.partition("/")[0] for domain in domains))
