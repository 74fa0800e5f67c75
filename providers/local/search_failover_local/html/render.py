"""The chosen content as Markdown."""

import re
from typing import NamedTuple

from search_failover_local.html.anchors import PERMALINK_MARKS, mark_anchors, take_anchors, unmarked
from search_failover_local.html.code import BLANK_LINE_KEEPER
from search_failover_local.html.definitions import find_entries, mark_definitions, write_definitions
from search_failover_local.html.dom import Element, absolute_url, new_element, to_markdown
from search_failover_local.html.images import figure_in, tidy_images
from search_failover_local.html.links import MOST_ADDRESS_CHARS
from search_failover_local.html.outline import HEADINGS
from search_failover_local.html.replies import find_replies, quote_replies
from search_failover_local.html.tables import tidy_tables

_BLOCKS_TAKEN_FOR_INLINE = ("center", "dialog", "fieldset", "form", "hgroup", "legend")
_MARKED_BLOCKS = (*HEADINGS, "li", "blockquote")
_STYLED_INLINE = ":is(span, a, time, label, button)[class]"
_BLANK_LINES = re.compile(r"\n([> ]*+)\n(?:[> ]*+\n)+")


class Rendered(NamedTuple):
    markdown: str
    anchors: dict[str, int]
    """Where in `markdown` each `id` and `<a name>` begins."""


def render(root: Element, base_url: str, *, may_have_replies: bool = True) -> Rendered:
    for block in list(root.iter_elements(_BLOCKS_TAKEN_FOR_INLINE)):
        block.tag = "div"
    # Sections set in a list would lose their headings to its bullets and indents.
    for sections in {part.parent.parent for part in root.iter_elements("section") if part.parent.tag == "li"}:
        for element in (sections, *sections.select(":scope > li")):
            element.tag = "div"
    find_entries(root)
    replies = find_replies(root) if may_have_replies else {}
    names = mark_anchors(root)
    for surplus in root.select("a, img")[MOST_ADDRESS_CHARS // (len(base_url) + 1) :]:
        surplus.attrs.clear()
    _keep_words_apart(root)
    _tidy_links(root, base_url)
    tidy_images(root, base_url)
    tidy_tables(root)
    quote_replies(replies)
    for element in [part for part in root.iter_elements(_MARKED_BLOCKS) if not part.text.strip()]:
        if not element.select_one("img"):
            element.extract()
    mark_definitions(root)
    markdown = to_markdown(root).replace("\xa0", " ").replace("\u200b", "")
    markdown = _BLANK_LINES.sub(r"\n\1\n", markdown)
    markdown = write_definitions(markdown).replace(BLANK_LINE_KEEPER, "")
    markdown = markdown.strip().removeprefix("---\n").removesuffix("\n---").strip()
    return Rendered(*take_anchors(markdown, names))


def _keep_words_apart(root: Element) -> None:
    # Markdown's links and headings take one line.
    for line_break in root.select(f":is(a, {', '.join(HEADINGS)}) br"):
        line_break.replace_with(new_element("span", " "))
    # Outside paragraphs, styled neighbours are labels that only a style sheet separates.
    for element in root.select(f"{_STYLED_INLINE} + {_STYLED_INLINE}:not(p *, code *, dt *)"):
        if hasattr(element.previous_sibling, "tag"):
            element.insert_before(new_element("span", " "))
    # So are a parameter's name and its type.
    for element in root.select("dt > :is(span, em)[class]"):
        name, is_type = element.previous_sibling, element.matches(".classifier")
        if name is None or not (is_type or getattr(name, "tag", "") in ("strong", "b")):
            continue
        if name.text[-1:].strip(" :\n") and unmarked(element.text)[:1].strip(" ,:;)([]="):
            element.insert_before(new_element("span", " : " if is_type else " "))


def _tidy_links(root: Element, base_url: str) -> None:
    for link in list(root.iter_elements("a")):
        target = link.attr("href", "").strip()
        if not link.text.strip(PERMALINK_MARKS):
            link.replace_with(figure_in(link) or new_element("span", " " if link.previous_sibling else ""))
        elif target[:1] not in ("", "#") and (url := absolute_url(target, base_url)):
            link.attrs.clear()
            link.attrs["href"] = url
        else:
            link.tag = "span"
    root.remove("a img")
    # A card that is one link keeps its lines, and the link moves to its heading.
    for heading in root.select(f"a :is({', '.join(HEADINGS)})"):
        if card := heading.closest("a"):
            link = new_element("a", heading.text)
            link.attrs["href"] = card.attr("href", "")
            card.tag = "div"
            heading.text = ""
            heading.append(link)
