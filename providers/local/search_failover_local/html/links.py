"""Lists every link of a page with its words, including those of menus and footers, and its scripts."""

import re

from search_failover_local.documents import Link
from search_failover_local.html.anchors import PERMALINK_MARKS
from search_failover_local.html.dom import Document, Element, absolute_url, texts

_LINKING = ("a", "area", "frame", "iframe")
_NOT_RUNNING_TEXT = ("div", "p", "br", "li", "h1", "h2", "h3", "h4", "small", "svg", "style", "script")
_LONGEST_TEXT = 200
# Each link grows by the length of the page's own address, which the site chooses.
MOST_ADDRESS_CHARS = 40_000_000
_NAMED_FILE = re.compile(r"""["']([\w./-]{1,200}\.js(?:on)?)["']""")
_START_OF_CODE, _MOST_SCRIPTS = 2000, 40


def page_links(document: Document) -> tuple[Link, ...]:
    """The links in the order of the page, each address once. Call this before anything is pruned.

    Where several links share an address, the longest words are kept: a chapter's title says more than "Next".
    """
    written: dict[str, str] = {}
    for element in document.root.iter_elements(_LINKING):
        target = element.attr("href" if element.tag in ("a", "area") else "src", "").strip()
        if target.strip("#"):
            words = _words(element)
            # A link to a place on this page that has no words is a heading's permalink.
            if words or target[0] != "#":
                written[target] = max(written.get(target, ""), words, key=len)
    links: dict[str, str] = {}
    for target, words in list(written.items())[: MOST_ADDRESS_CHARS // (len(document.base_url) + 1)]:
        if url := absolute_url(target, document.base_url):
            links[url] = max(links.get(url, ""), words, key=len)
    return tuple(Link(url, words) for url, words in links.items())


def _words(link: Element) -> str:
    """What the link shows, or else what it tells a screen reader."""
    words = link.text if link.tag == "a" else link.attr("alt", "")
    if next(link.iter_elements(_NOT_RUNNING_TEXT), None):
        words = " ".join(text for parent, text in texts(link) if parent.tag not in ("style", "script"))
    if not words.strip():
        image = link.select_one("img[alt]")
        words = link.attr("aria-label", "") or (image and image.attr("alt", "")) or link.attr("title", "")
    return " ".join(words[: 20 * _LONGEST_TEXT].split()).strip(PERMALINK_MARKS)[:_LONGEST_TEXT]


def page_scripts(document: Document) -> tuple[str, ...]:
    """The addresses of the scripts that a page loads, and of the scripts and JSON that its own code names."""
    targets: list[str] = []
    for script in document.root.iter_elements("script"):
        source = script.attr("src", "")
        targets += [source] if source else _NAMED_FILE.findall(script.text, 0, _START_OF_CODE)
    urls = (absolute_url(target, document.base_url) for target in targets[:_MOST_SCRIPTS])
    return tuple(dict.fromkeys(filter(None, urls)))
