"""The part of a site that one search may read."""

import re
from urllib.parse import unquote

import httpx

from search_failover import RequestError

_LONGEST_URL = 2000
_ADDRESS = re.compile(r"(https?)://([^/?#]+)([^?#]*)(\?[^#]*)?", re.IGNORECASE)
# Nothing is under a page, so one that starts a search stands for its folder.
_PAGE_FILE = re.compile(r"/[^/]+\.(?:x?html?|php|aspx?)$", re.IGNORECASE)
# A server may resolve these to a place above the one that the address seems to name.
_CLIMBING = re.compile(r"[/\\]\.\.(?:[/\\;]|$)")
_NEWEST = re.compile(r"(?<=/)(?:latest|stable|current)(?=/|$)")
_USUAL_PORTS = {"http": ":80", "https": ":443"}


class Scope:
    """A start address and everything under it, but for the `excluded` hosts and paths."""

    def __init__(self, start_url: str, excluded: tuple[str, ...] = ()) -> None:
        try:
            url = httpx.URL(start_url)
        except (httpx.InvalidURL, ValueError):
            raise RequestError("the site's address is not valid") from None
        self.origin = f"{url.scheme}://{url.netloc.decode()}"
        self.start = self.origin + url.raw_path.decode().rstrip("*")
        self.path = _PAGE_FILE.sub("", url.raw_path.decode().partition("?")[0]).rstrip("/*")
        self._excluded = tuple(f"{unquote(place).lower().rstrip('/')}/" for place in excluded)

    def __str__(self) -> str:
        return self.origin.partition("://")[2] + self.path

    def address(self, link: str) -> str | None:
        """The address to request for a link, or None if the link leads out of the scope."""
        url = self.on_site(link)
        if url is None:
            return None
        path = unquote(url[len(self.origin) :].partition("?")[0])
        if _CLIMBING.search(path) or not f"{path}/".startswith(f"{unquote(self.path)}/"):
            return None
        place = f"{_site_name(self.origin).partition(':')[0]}{path}/".lower()
        return None if place.startswith(self._excluded) else url

    def below(self, url: str) -> str:
        """What an address in scope adds to the scope's own."""
        return unquote(url[len(self.origin) :])[len(unquote(self.path)) :]

    def on_site(self, link: str) -> str | None:
        """The link without its fragment, if it is to this site. Sites mix http with https, and add `www.`."""
        parts = _ADDRESS.match(link) if len(link) <= _LONGEST_URL and link.isprintable() else None
        if not parts or _site_name(origin_of(link)) != _site_name(self.origin):
            return None
        return self.origin + (parts[3] or "/") + (parts[4] or "")

    def move_to(self, url: str) -> bool:
        """Follow the start address's redirect, if it only gives the same place another name.

        That is https for http, `www.` or a subdomain for the host, or a version's number for `latest`.
        """
        before, origin = (self.origin, self.path), origin_of(url)
        if f".{_site_name(origin)}".endswith(f".{_site_name(self.origin)}"):
            self.origin = origin
            folders = _NEWEST.split(self.path, maxsplit=1)
            if len(folders) == 2 and (
                version := re.search(r"v?\d[\w.]*+".join(map(re.escape, folders)), url)
            ):
                self.path = version[0]
        start = self.address(url) if (self.origin, self.path) != before else None
        if start:
            self.start = start
        else:
            self.origin, self.path = before
        return bool(start)


def origin_of(url: str) -> str:
    parts = _ADDRESS.match(url)
    if not parts:
        return ""
    return f"{parts[1]}://{parts[2]}".lower().removesuffix(_USUAL_PORTS[parts[1].lower()])


def _site_name(origin: str) -> str:
    return origin.partition("://")[2].removeprefix("www.")
