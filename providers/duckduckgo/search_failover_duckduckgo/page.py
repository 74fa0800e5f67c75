"""Reads a DuckDuckGo page by its elements, since any word may appear in a snippet."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from turbohtml import Document, Element, parse

from search_failover import Hit, ServerError

WRAPPED_LINK = re.compile(r"(?:(?:https?:)?//duckduckgo\.com)?/l/\?(?:[^&]*&)*?uddg=([^&]+)")
AD_LINK = re.compile(r"(?:https?:)?//(?:duckduckgo\.com/y\.js|(?:www\.)?bing\.com/aclick)")


class ResultsPage:
    def __init__(self, html: str) -> None:
        self._page = parse(html)

    def is_challenge(self) -> bool:
        return bool(self._page.select("#challenge-form, .anomaly-modal__title"))

    def hits(self) -> list[Hit]:
        """The results without ads; none only if the page itself says that there are none."""
        hits = [hit for hit in _hits(self._page) if not AD_LINK.match(hit.url)]
        if not hits and not self._page.select(".result--no-result, .no-results, .no-results__message"):
            raise ServerError("unknown_page")
        return hits


def _hits(page: Document) -> Iterator[Hit]:
    for result in page.select(".web-result:not(.result--ad):not(.result--no-result)"):
        date = result.select_one(".result__extras__url > span:not([class])")
        yield _hit(result.select_one("a.result__a"), result.select_one(".result__snippet"), date)
    # The lite layout has a row for the link and, if there is one, the next row for the snippet.
    for link in page.select("tr:not(.result-sponsored) > td > a.result-link"):
        below = link.xpath_one("ancestor::tr[1]/following-sibling::tr[1]")
        yield _hit(link, below.select_one(".result-snippet") if isinstance(below, Element) else None)


def _hit(link: Element | None, snippet: Element | None, date: Element | None = None) -> Hit:
    url = (link and link.attr("href")) or ""
    wrapped = WRAPPED_LINK.match(url)
    return Hit(
        unquote(wrapped[1]) if wrapped else url,
        link and link.inner_html,
        snippet and snippet.inner_html,
        date and date.text.strip()[:10],
    )
