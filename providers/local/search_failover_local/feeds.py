"""An RSS or Atom feed as its items."""

import html
import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from search_failover_local.documents import Converted, Download
from search_failover_local.html import fragment_as_markdown

_MARKUP = re.compile(r"</\w+>|<(br|img|p)\b|&#?\w+;")
_DATES = ("published", "pubDate", "date", "updated")
_BODIES = ("encoded", "content", "description", "summary", "subtitle", "group/description")


def read_feed(download: Download) -> Converted | None:
    """None for XML that is broken, or has no items."""
    if b"<!ENTITY" in download.content:  # which could multiply the text
        return None
    try:
        root = ElementTree.fromstring(download.content.lstrip())
        _drop_namespaces(root)
        channel = next(root.iter("channel"), root)
        items = [_section("h2", item) for item in root.iter() if item.tag in ("item", "entry")]
        sections = [_section("h1", channel), *items]
    except (ElementTree.ParseError, ValueError, LookupError, RecursionError):
        return None
    if not items:
        return None
    # One by one, so that an item's unclosed tag cannot swallow the next.
    markdown = "\n\n".join(fragment_as_markdown(section, download.url) for section in sections)
    return Converted(markdown.strip(), _text(channel, "title") or None)


def _drop_namespaces(root: Element) -> None:
    """Leave only local names. An extension's field, such as `media:title`, goes behind the feed's own."""
    for element in root.iter():
        namespace, _, name = element.tag.rpartition("}")
        if name in ("channel", "feed", "item", "entry"):
            element[:] = sorted(element, key=lambda field: field.tag.rpartition("}")[0] != namespace)
        # `media:content` describes a file, and is not the item's text.
        element.tag = "media" if name == "content" and "mrss" in namespace else name


def _section(heading: str, item: Element) -> str:
    """A feed's or an item's own fields, as HTML."""
    title = _html(item, "title") or "Untitled"
    links = {it.get("rel", "alternate"): it.get("href") or it.text for it in reversed(item.findall("link"))}
    permalink = next((guid for guid in [_text(item, "guid")] if guid.startswith("http")), None)
    if address := links.get("alternate") or permalink:
        title = _link(address, title)
    facts = [html.escape(_text(item, *_DATES)), html.escape(_text(item, "author/name", "author", "creator"))]
    files = [*(enclosure.get("url") for enclosure in item.findall("enclosure")), links.get("enclosure")]
    facts += [_link(file, "attachment") for file in files if file]
    body = max((_html(item, name) for name in _BODIES), key=len)
    return f"<{heading}>{title}</{heading}><p>{' · '.join(filter(None, facts))}</p>{body}"


def _link(address: str, label: str) -> str:
    return f'<a href="{html.escape(address)}">{label}</a>'


def _text(item: Element, *names: str) -> str:
    return next(filter(None, (item.findtext(name, "").strip() for name in names)), "")


def _html(item: Element, name: str) -> str:
    field = item.find(name)
    if field is None:
        return ""
    text = (field.text or "").strip()
    if len(field):
        return html.escape(text) + "".join(ElementTree.tostring(part, "unicode", "html") for part in field)
    # RSS does not say whether a field is HTML.
    is_html = "html" in field.get("type", "html" if _MARKUP.search(text) else "text")
    return text if is_html else html.escape(text).replace("\n", "<br>")
