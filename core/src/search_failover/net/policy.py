"""The config's `policy`: which sites may be read, or appear in results."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

import httpx

from search_failover.models.errors import PageRefused

# Archives and reader services take the address of the page that they serve as their path.
_ADDRESS_IN_PATH = re.compile(r"/https?:/+([^/:]{1,253})(?::\d+)?(?=(/.{0,2048}))")


class Policy:
    """Judges URLs by the `deny` and `only` lists, whose entries are domain filters."""

    def __init__(self, deny: Iterable[str] = (), only: Iterable[str] | None = None) -> None:
        self._deny = _paths_by_host(deny)
        self._only = None if only is None else _paths_by_host(only)

    def __bool__(self) -> bool:
        return bool(self._deny) or self._only is not None

    def refusal(self, url: str, *, any_page: bool = False) -> str | None:
        """The rule that forbids `url`, in words, or None if it is allowed.

        With `any_page`, it is allowed if any page at or under it is.
        """
        if not self:
            return None
        try:
            address = httpx.URL(url)
        except (httpx.InvalidURL, ValueError):
            return "the policy cannot judge an address that is not valid"
        host, typed = address.raw_host.decode("ascii").rstrip("."), f"{address.path.lower()}/"
        # A server may or may not resolve `..`, `//`, `\` and `;parameters`, so both readings must pass.
        plain = re.sub(r";[^/]*", "", unquote(typed).replace("\\", "/"))
        paths = (typed, f"{posixpath.normpath('/' + plain.lstrip('/'))}/")
        inner = [(it[1].rstrip("."), it[2]) for it in _ADDRESS_IN_PATH.finditer(typed)]
        for named, path in [*((host, path) for path in paths), *inner]:
            for site, prefix in _entries_for(named, self._deny):
                if path.startswith(f"{prefix}/"):
                    return f"policy.deny lists {site}{prefix}"
        if self._only is not None:
            prefixes = [f"{prefix}/" for _, prefix in _entries_for(host, self._only)]
            within = all(path.startswith(tuple(prefixes)) for path in paths)
            # Part of a site cannot be crawled without the rules that its owner keeps at the top.
            within |= bool(prefixes) and address.raw_path == b"/robots.txt"
            if not (within or (any_page and any(it.startswith(typed.rstrip("/") + "/") for it in prefixes))):
                return f"policy.only does not list {host}{address.path[:60] if prefixes else ''}"
        return None

    def check(self, url: str, *, any_page: bool = False) -> None:
        """Raise `PageRefused`, naming the rule, if `url` is forbidden."""
        if refusal := self.refusal(url, any_page=any_page):
            raise PageRefused(refusal)


def _paths_by_host(domains: Iterable[str]) -> dict[str, list[str]]:
    paths = defaultdict(list)
    for domain in domains:
        host, slash, path = domain.partition("/")
        paths[host].append(slash + path)
    return dict(paths)


def _entries_for(host: str, paths: dict[str, list[str]]) -> list[tuple[str, str]]:
    """The entries that name this host or a domain above it, each as a host and a path."""
    labels = host.split(".")
    sites = (".".join(labels[start:]) for start in range(len(labels)))
    return [(site, path) for site in sites for path in paths.get(site, ())]
