"""Decides which pictures stay: those that say what they show, and figures, whose address is all there is."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import cast

from search_failover_local.html.anchors import unmarked
from search_failover_local.html.dom import (
    Element,
    absolute_url,
    element_after,
    element_before,
    first_words,
    new_element,
)

# A page that loads its pictures late puts a placeholder in `src`.
_SOURCES = ("data-src", "data-original", "data-lazy-src", "data-actualsrc", "src")
_DECORATION = re.compile(
    r"(?i)(?<![a-z])(icons?|logos?|avatars?|gravatar|emojis?|emoticons?|smil(ey|ies)|spacer|pixel|blank|bullet"
    r"|badges?|divider|separator|spinner|loading|placeholder|sprite|thumb(nail)?s?)(?![a-z])"
)
_PICTURE_FILE = re.compile(r"(?i)\.(png|jpe?g|gif|svg|webp|avif)($|\?)")
_SIDE_IN_STYLE = re.compile(r"(?<![-\w])(?:width|height)\s*:\s*([0-9]{1,5})(?:\.\d+)?px")
_RUNNING_TEXT = ("p", "pre", "ul", "ol", "dl", "table", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6")
_SMALLEST_FIGURE = 100  # pixels, along its longer side
_THINNEST_FIGURE = 20
_LARGE = 300
_MOST_USES = 2
_WRAPPERS = 4
_SHORTEST_SENTENCE = 40


def tidy_images(root: Element, base_url: str) -> None:
    """Give the pictures that stay an absolute address, and remove the others."""
    sources = {image: _source(image) for image in root.iter_elements("img")}
    uses = Counter(sources.values())
    # A card's picture repeats its title.
    titles = {unmarked(link.text).strip() for link in root.iter_elements("a")} if sources else set()
    # Many pictures may share a parent, and all of it is searched if it has no words.
    words_of = cast("Callable[[Element], str]", cache(first_words))
    for image, source in sources.items():
        alt = " ".join(image.attr("alt", "").split())
        if alt in titles if alt else (uses[source] > _MOST_USES or not _is_figure(image, source, words_of)):
            image.extract()
        elif source[:1] not in ("", "#") and (url := absolute_url(source, base_url)):
            image.attrs.clear()
            image.attrs.update({"src": url, "alt": alt})
        else:  # As bare words, its description would pass for the author's text.
            image.replace_with(new_element("span", f"![{alt}]()" if alt else "[image]"))


def figure_in(link: Element) -> Element | None:
    """The picture in a link with no words, if it is a figure rather than a button or a banner."""
    if not (image := link.select_one("img")):
        return None
    if image.attr("alt", ""):
        return image if link.closest("p, figure, td") else None
    return image if _PICTURE_FILE.search(link.attr("href", "")) or link.closest("figure") else None


def _source(image: Element) -> str:
    named = [source for name in _SOURCES if (source := image.attr(name, "").strip())]
    named += (image.attr("data-srcset", "") or image.attr("srcset", "")).split(maxsplit=1)[:1]
    return next((source for source in named if not source.startswith("data:")), "".join(named[:1])).rstrip(
        ","
    )


def _is_figure(image: Element, source: str, words_of: Callable[[Element], str]) -> bool:
    """Whether a picture with no alternative text is part of what the author says, not an ornament."""
    if not source:
        return False
    sides = [int(side[:5]) for name in ("width", "height") if (side := image.attr(name, "")).isdecimal()]
    sides = sides or list(map(int, _SIDE_IN_STYLE.findall(image.attr("style", ""))))
    if sides and (max(sides) < _SMALLEST_FIGURE or min(sides) < _THINNEST_FIGURE):
        return False
    if image.closest("figure"):
        return True
    name = "" if source.startswith("data:") else source.partition("?")[0][-60:]
    is_large = bool(sides) and min(sides) >= _LARGE
    if image.attr("role", "") == "presentation" or (
        not is_large and _DECORATION.search(f"{name} {image.attr('class', '')[:200]}")
    ):
        return False
    return _stands_in_text(image, words_of, is_sized=bool(sides))


def _stands_in_text(image: Element, words_of: Callable[[Element], str], *, is_sized: bool) -> bool:
    """Whether it has a line to itself among paragraphs, or stands in a sentence and declares its size."""
    line = image
    for _ in range(_WRAPPERS):
        if not hasattr(line.parent, "tag") or words_of(line.parent):
            break
        line = line.parent
    beside = [other for other in (element_before(line), element_after(line)) if other]
    if any(
        other.tag in _RUNNING_TEXT or (other.tag == "div" and other.select_one(":scope > p"))
        for other in beside
    ):
        return True
    on_own_line = is_sized or any(other.tag == "br" for other in beside)
    return on_own_line and len(words_of(line.parent)) >= _SHORTEST_SENTENCE
