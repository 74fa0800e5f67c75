"""The chosen content as Markdown."""

import re
from typing import NamedTuple

from search_failover_local.html.anchors import PERMALINK_MARKS, mark_anchors, take_anchors, unmarked
from search_failover_local.html.code import BLANK_LINE_KEEPER
from search_failover_local.html.definitions import find_entries, mark_definitions, write_definitions
from search_failover_local.html.dom import Element, absolute_url, new_element, to_markdown
from search_failover_local.html.links import MOST_ADDRESS_CHARS
from search_failover_local.html.outline import HEADINGS
from search_failover_local.html.tables import tidy_tables

_BLOCKS_TAKEN_FOR_INLINE = ("center", "dialog", "fieldset", "form", "hgroup", "legend")
_STYLED_INLINE = ":is(span, a, time, label, button)[class]"
_BLANK_LINES = re.compile(r"\n([> ]*+)\n(?:[> ]*+\n)+")


class Rendered(NamedTuple):
    markdown: str
    anchors: dict[str, int]
    """Where in `markdown` each `id` and `<a name>` begins."""


def render(root: Element, base_url: str) -> Rendered:
    for block in list(root.iter_elements(_BLOCKS_TAKEN_FOR_INLINE)):
        block.tag = "div"
    # Sections set in a list would lose their headings to its bullets and indents.
    for sections in {part.parent.parent for part in root.iter_elements("section") if part.parent.tag == "li"}:
        for element in (sections, *sections.select(":scope > li")):
            element.tag = "div"
    find_entries(root)
    names = mark_anchors(root)
    for surplus in root.select("a, img")[MOST_ADDRESS_CHARS // (len(base_url) + 1) :]:
        surplus.attrs.clear()
    _keep_words_apart(root)
    _tidy_links(root, base_url)
    _tidy_images(root, base_url)
    tidy_tables(root)
    for element in list(root.iter_elements((*HEADINGS, "li", "blockquote"))):
        if not element.text.strip() and not element.select_one("img"):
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


def _tidy_images(root: Element, base_url: str) -> None:
    """Keep the images that say what they show. The rest would be long addresses and nothing else."""
    images = list(root.iter_elements("img"))
    # A card's picture repeats its title.
    said = {unmarked(link.text).strip() for link in root.iter_elements("a")} if images else set()
    for image in images:
        source = image.attr("data-src", "") or image.attr("src", "")
        alt = " ".join(image.attr("alt", "").split())
        if not alt or alt in said:
            image.extract()
        elif _point(image, "src", source, base_url):
            image.attrs["alt"] = alt
        else:
            image.replace_with(new_element("span", alt))


def _tidy_links(root: Element, base_url: str) -> None:
    for link in list(root.iter_elements("a")):
        target = link.attr("href", "")
        if not link.text.strip(PERMALINK_MARKS):
            # A permalink mark goes; a figure that links to its larger self stays.
            figure = link.select_one("img") if link.closest("p, figure, td") else None
            link.replace_with(figure or new_element("span", " "))
        elif not _point(link, "href", target, base_url):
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


def _point(element: Element, attribute: str, target: str, base_url: str) -> bool:
    """Give `element` an absolute address, and no tooltip. False if it leads to no other document."""
    target = target.strip()
    if not target or target[0] == "#" or not (url := absolute_url(target, base_url)):
        return False
    element.attrs.clear()
    element.attrs[attribute] = url
    return True
