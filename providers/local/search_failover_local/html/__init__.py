"""HTML to main-content Markdown."""

import re

from search_failover_local.documents import Converted, Download, Moved
from search_failover_local.html import dom
from search_failover_local.html.anchors import note_anchors_in_code
from search_failover_local.html.code import flatten_code
from search_failover_local.html.content import main_content
from search_failover_local.html.facts import read_facts
from search_failover_local.html.prepare import prepare
from search_failover_local.html.published import published_date
from search_failover_local.html.quotes import shorten_repeated_quotes
from search_failover_local.html.render import render
from search_failover_local.html.signs import SHORT_PAGE, is_shell, refuse_if_wall

_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)")
_SELF_CLOSED = re.compile(rb"<(a|script|style|title|iframe|textarea)(\s[^<>]*|)/>")


def read_html(download: Download) -> Converted | Moved:
    content = download.content
    if download.media_type.endswith("xml"):
        # An HTML parser would take the rest of the page for the inside of `<script/>`.
        content = _SELF_CLOSED.sub(rb"<\1\2></\1>", content)
    document = dom.parse(content, download.charset, download.url)
    facts = read_facts(document.root, download.url)
    published = published_date(document.root)
    main = main_content(_body(document), facts)
    if facts.discussion:
        shorten_repeated_quotes(main)
    markdown, anchors = render(main, document.base_url)
    text = _LINK_TARGET.sub("", markdown[: 20 * SHORT_PAGE])
    if len(text) >= SHORT_PAGE:
        return Converted(markdown, facts.title or None, anchors=anchors, published=published)

    # The signs are in the parts just pruned. Parsing again spares every ordinary page the search for them.
    document = dom.parse(content, download.charset, download.url)
    refuse_if_wall(document.root, facts.title, text)
    onward = document.refresh_url or ""
    if onward.startswith(("http://", "https://")) and onward not in (download.url, document.base_url):
        return Moved(onward)
    if is_shell(document.root, text):
        markdown = f"{markdown}\n\n{facts.description}".strip()
        return Converted(markdown, facts.title or None, thin=True, published=published)
    if not markdown or (markdown.startswith("#") and "\n" not in markdown):
        # A page of nothing but furniture, such as an index in a `<nav>`, has that for its content.
        markdown, anchors = render(_body(document), document.base_url)
    return Converted(markdown, facts.title or None, anchors=anchors, published=published)


def read_fragment(download: Download) -> Converted:
    """HTML that is all content, such as a post's body."""
    document = dom.parse(download.content, download.charset, download.url)
    markdown, anchors = render(_body(document), document.base_url)
    return Converted(markdown, anchors=anchors)


def _body(document: dom.Document) -> dom.Element:
    body = prepare(document.root)
    note_anchors_in_code(body)
    flatten_code(body)
    return body
