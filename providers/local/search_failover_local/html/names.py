"""What a page's own markup says an element is for: its tag, ARIA role, classes, id and visibility."""

import re
from enum import Enum, auto

from search_failover_local.html.dom import Element
from search_failover_local.html.outline import HEADINGS, INLINE, SENTENCE, Box, word_set


class Purpose(Enum):
    FURNITURE = auto()
    """Part of the site, not of this page: menus, footers, adverts, suggestions."""
    TRIMMING = auto()
    """Usually a control or a label, but the name is also given to things that hold real text."""
    COMMENTS = auto()
    """Beside the point under an article, and the whole point in a discussion."""


_FURNITURE_ROLES = "navigation banner contentinfo complementary dialog alertdialog menu menubar search"
_BY_ROLE = {
    **dict.fromkeys(_FURNITURE_ROLES.split(), Purpose.FURNITURE),
    **dict.fromkeys(["button", "toolbar", "tooltip", "status"], Purpose.TRIMMING),
}
_BY_TAG = {
    **dict.fromkeys(["nav", "footer", "aside", "dialog"], Purpose.FURNITURE),
    **dict.fromkeys(["header", "form", "button", "label", "menu"], Purpose.TRIMMING),
}

# Words match whole, as in `site-nav` or `siteNav`. Stems also match in a run, as in `leftsidebar`.
_FURNITURE_WORDS = word_set(
    "nav subnav topnav sidenav mainnav foot drawer modal popup popover dialog cookie cookies consent gdpr "
    "subscribe signup login signin share sharing trending promo ad ads sponsor sponsored pager toc bio "
    "notices upsell upsells editsection noprint"
)
_FURNITURE_STEMS = (
    "navbar|footer|sidebar|breadcrumb|megamenu|submenu|flyout|newsletter|related|recommend|advert"
    "|pagination|copyright|authorbox|aboutauthor"
)
# Only in a discussion: in a manual, a signature is a function's.
_POSTER_STEMS = "signature|userextras|usertitle|userstats|postprofile|postedit|lastedit|reaction"
_TRIMMING_WORDS = word_set(
    "menu navigation masthead topbar crumb crumbs dropdown tooltip overlay social popular hot toolbar skip "
    "feedback actions btn buttons cta tags avatar vote votes banner search"
)
_COMMENT_WORDS = word_set("comment comments commentlist disqus respond reviews")

_CALLOUT = re.compile(r"admonition|callout|caution|danger|warning|deprecat|\b(tip|topic)\b")
_OTHER_PAGE = "a[href]:not([href*='#'])"

_LONGEST_NAMES = 500
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NOT_A_NAME = re.compile(
    r"""(?<!\S)(?:
        (?:has|with|no|is|tag|category)[-_A-Z]  # a state or a topic: has-sidebar, tag-cookies
        | [^\s:\[(]*+[:\[(]                     # a style: md:top-[--navbar]
        | \S*?(?:enable|disable)                # a setting: sidebar-enabled
    )\S*""",
    re.VERBOSE,
)

_HIDDEN = (
    '[hidden], [aria-hidden=true], [style*="display:none"], [style*="display: none"], noscript, '
    ".hidden, .hide, .d-none, .visually-hidden, .visuallyhidden, .screen-reader-text, [class*=sr-only], "
    "[class*=srOnly]"
)
_FOLDED = re.compile(
    r"""tab(?!le)|accordion|collaps|faq|answer|spoiler|expand|until-found  # one click away
    | \b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)                # hidden only on phones
    | \bS:\d                                                               # streamed by React
    """,
    re.VERBOSE | re.IGNORECASE,
)


class Purposes:
    """Reads the purposes of one page's elements."""

    def __init__(self, body: Element, *, discussion: bool) -> None:
        self._hidden = set(body.select(_HIDDEN))
        self._stems = re.compile(f"{_FURNITURE_STEMS}|{_POSTER_STEMS}" if discussion else _FURNITURE_STEMS)
        self._by_names: dict[str, Purpose | None] = {"": None}

    def of(self, box: Box) -> Purpose | None:
        element = box.element
        if element in self._hidden and not _is_folded(element):
            return Purpose.FURNITURE
        marked = _BY_ROLE.get(element.attr("role", ""))
        if not marked and box.tag in _BY_TAG and not _tag_is_content(box):
            marked = _BY_TAG[box.tag]
        if marked is not Purpose.FURNITURE:
            names = element.attr("class", "")
            if (anchor := element.attr("id", "")) and not _names_a_topic(anchor, box):
                names += " " + anchor
            if names not in self._by_names:
                self._by_names[names] = self._named(names[:_LONGEST_NAMES])
            marked = self._by_names[names] or marked
            if marked and marked is not Purpose.COMMENTS and _belies_its_name(box, names):
                return None
        return None if marked and _is_integral(box) else marked

    def _named(self, names: str) -> Purpose | None:
        words = " ".join(_WORD.findall(_NOT_A_NAME.sub("", names))).lower().split()
        if not _FURNITURE_WORDS.isdisjoint(words) or self._stems.search("".join(words)):
            return Purpose.FURNITURE
        if not _TRIMMING_WORDS.isdisjoint(words):
            return Purpose.TRIMMING
        return None if _COMMENT_WORDS.isdisjoint(words) else Purpose.COMMENTS


def _is_folded(element: Element) -> bool:
    """Whether a hidden element is content that a reader can unfold, such as another language's example."""
    marks = " ".join(element.attr(name, "") for name in ("class", "id", "role", "hidden"))
    return bool(_FOLDED.search(marks) or element.tag == "pre" or element.select_one("pre"))


def _belies_its_name(box: Box, names: str) -> bool:
    """Whether this is an example of logging in, a warning about cookies, or a book's list of chapters."""
    if box.amid_prose and (_CALLOUT.search(names) or any(child.tag == "pre" for child in box.children)):
        return True
    return names == "toc" and box.element.select_one(_OTHER_PAGE) is not None


def _is_integral(box: Box) -> bool:
    """Whether taking this out would break a table, a sentence or a heading, whatever it is called."""
    if box.tag in INLINE or box.tag == "button":
        block = box.parent.block if box.parent else box
        in_sentence = block.own - box.plain >= SENTENCE / 2
        return in_sentence or (block.tag in HEADINGS and box.size > 0.8 * block.size)
    return box.tag in ("tr", "td", "th", "pre", "dt")


def _tag_is_content(box: Box) -> bool:
    """The uses of furniture's tags inside content."""
    match box.tag:
        case "header":  # of a post or a card
            return box.element.closest("article, section, main, li") is not None
        case "footer":  # who is quoted
            return box.element.closest("blockquote, figure") is not None
        case "aside":  # a callout, a footnote or a quotation
            names = box.element.attr("class", "")
            return box.amid_prose or bool(re.search("note|quote", names) or _CALLOUT.search(names))
        case "form":  # an offer
            return box.element.select_one("[class*=price], [itemprop=price]") is not None
        case "button":  # a question that unfolds its answer
            return box.size > 25 and box.element.attr("aria-expanded", "") != ""
    return False


def _names_a_topic(anchor: str, box: Box) -> bool:
    """Whether an id was made from a heading, as `#cookies` is in a manual's chapter on cookies."""
    # An anchor that is no link marks a place in the text; left unclosed, it holds whole paragraphs.
    if (
        box.block.tag in HEADINGS
        or box.tag == "section"
        or (box.tag == "a" and "href" not in box.element.attrs)
    ):
        return True
    first = box.children[0] if box.children else box
    return first.tag in HEADINGS and _letters(anchor)[:10] in _letters(first.element.text[:200])


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).lower()
