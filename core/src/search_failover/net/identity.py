"""How our requests introduce themselves."""

from functools import cache
from importlib.metadata import PackageNotFoundError, metadata
from urllib.parse import quote

from search_failover.version import __version__

_DISTRIBUTIONS = ("search-failover-core", "search-failover")
_HOME_LABELS = ("homepage", "repository", "source")


def user_agent(contact: str | None) -> str:
    product = f"search-failover/{__version__}"
    contact = contact or _project_url()
    # A line break would end the header, and a parenthesis the comment.
    return f"{product} ({quote(contact, safe=' !#$%&*+,/:;<=>?@[]')})" if contact else product


@cache
def _project_url() -> str | None:
    urls: dict[str, str] = {}
    for distribution in _DISTRIBUTIONS:
        try:
            entries = metadata(distribution).get_all("Project-URL") or ()
        except PackageNotFoundError:
            continue
        urls |= {label.lower(): url.strip() for label, _, url in (it.partition(",") for it in entries)}
    return next((urls[label] for label in (*_HOME_LABELS, *urls) if label in urls), None)
