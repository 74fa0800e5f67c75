"""What a page's own markup says an element is for: its tag, ARIA role, classes, id and visibility."""

import re
from enum import IntEnum, auto
from functools import lru_cache
from itertools import islice, repeat

from search_failover_local.html.anchors import PERMALINK_MARKS
from search_failover_local.html.dom import Element
from search_failover_local.html.facts import Facts
from search_failover_local.html.outline import HEADINGS, INLINE, LONGEST_CARD, SENTENCE, Box, word_set


class Purpose(IntEnum):
    """What an element claims to be. Of several claims, the earliest here counts."""

    NOTICE = auto()
    """The site speaking: a dialog, a footer, an advert, a request for consent, a writer's profile."""
    FURNITURE = auto()
    """Declared to be part of the site, not of this page: menus, mastheads, a poster's details."""
    HIDDEN = auto()
    ASIDE = auto()
    """Called a sidebar, a suggestion or the like, as an author's own boxes and topics may also be."""
    TRIMMING = auto()
    """Usually a control or a label, but the name is also given to things that hold real text."""
    COMMENTS = auto()
    """Beside the point under an article, and the whole point in a discussion."""


_BY_ROLE = {
    **dict.fromkeys(["dialog", "alertdialog", "contentinfo"], Purpose.NOTICE),
    **dict.fromkeys(["navigation", "banner", "menu", "menubar", "search", "tooltip"], Purpose.FURNITURE),
    "complementary": Purpose.ASIDE,
    **dict.fromkeys(["button", "toolbar", "status"], Purpose.TRIMMING),
}
_BY_TAG = {
    **dict.fromkeys(["footer", "dialog"], Purpose.NOTICE),
    "nav": Purpose.FURNITURE,
    "aside": Purpose.ASIDE,
    **dict.fromkeys(["header", "form", "button", "label", "menu"], Purpose.TRIMMING),
}

_NOTICE = re.compile(
    r"(site|page|global)?footer|ads?(slot|unit|container|wrapper)?|advertisement|onetrust.*|.*author(box|bio).*"
    r"|(cookies?|consent|gdpr)(banner|bar|notice|law|consent|popup|modal|dialog).*"
)
# Words match whole, as in `site-nav` or `siteNav`. Stems also match in a run, as in `leftsidebar`.
_ASIDE_WORDS = word_set(
    "nav subnav topnav sidenav mainnav foot drawer modal popup popover dialog cookie cookies consent gdpr "
    "subscribe signup login signin share sharing trending promo ad ads sponsor sponsored pager toc bio "
    "notices upsell upsells editsection noprint nocontent"
)
_ASIDE_STEMS = re.compile(
    "navbar|footer|sidebar|breadcrumb|megamenu|submenu|flyout|newsletter|related|recommend|advert"
    "|pagination|copyright|aboutauthor"
)
# Only in a discussion: in a manual, a signature is a function's.
_POSTER_STEMS = re.compile(
    "signature|userextras|usertitle|stats|postprofile|postedit|lastedit|reaction|badge|likes|postcount|joindate"
)
_MASTHEADS = word_set("siteheader globalheader minicart cartdrawer")
_TRIMMING_WORDS = word_set(
    "menu navigation masthead topbar crumb crumbs dropdown tooltip overlay social popular hot toolbar skip "
    "feedback actions btn button buttons cta form tags avatar vote votes banner search facet facets filters"
)
_COMMENT_WORDS = word_set("comment comments commentlist disqus respond reviews")
_BY_WORD = {
    **dict.fromkeys(_ASIDE_WORDS, Purpose.ASIDE),
    **dict.fromkeys(_TRIMMING_WORDS, Purpose.TRIMMING),
    **dict.fromkeys(_COMMENT_WORDS, Purpose.COMMENTS),
}

_CALLOUT = re.compile(r"admonition|callout|caution|danger|warning|deprecat|\b(tip|topic)\b")
_CONSENT = re.compile("cookie|consent|gdpr")
_FILE = "a:is([download], [href$='.pdf'], [href$='.zip'], [href$='.gz'], [href$='.exe'], [href$='.dmg'])"
_OTHER_PAGE = "a[href]:not([href*='#'])"

_SHORT_LABEL = 60
_SHORTEST_QUESTION = 20
_LONGEST_NAMES = 500
_REMEMBERED_NAMES = 4096
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NOT_A_NAME = re.compile(
    r"""(?:has|with|no|is|tag|category)[-_A-Z]  # a state or a topic: has-sidebar, tag-cookies
    | (?i:.*card.*footer|.*(?:search|nav).*(?:card|result)|.*product.?(?:list|grid))  # an item of a listing
    | .*?(?:enable|disable)                     # a setting: sidebar-enabled
    """,
    re.VERBOSE,
)
_STYLE = re.compile(r"[:\[(]")  # md:top-[--navbar]
_FROM_CODE = re.compile(r"(?:\w+-){2,}+[a-z]+[A-Z_]\w+")  # operations-user-loginUser
_DIGIT = re.compile(r"\d")
_GENERATED = re.compile(r"(?<![^\W_])(?:[A-Za-z]*+\d++[A-Za-z]|[a-f]++\d\d)[^\W_]*")  # jXK9ad, ad45


class Purposes:
    """Reads the purposes of one page's elements."""

    def __init__(self, body: Element, facts: Facts) -> None:
        self._discussion, self._product = facts.discussion, facts.product
        self._with_attributes = set(body.select("[id], [role], [hidden], div[itemprop=author]"))

    def of(self, box: Box) -> Purpose | None:
        element = box.element
        names = element.attr("class", "")[:_LONGEST_NAMES]
        named = _claimed_by(names, self._discussion) if names else None
        if named and "__" in names:
            named = _claimed_by(_without_blocks(names, box), self._discussion) and named
        if not (named or box.tag in _BY_TAG or element in self._with_attributes):
            return None
        marked = _BY_ROLE.get(element.attr("role", ""))
        if not marked and box.tag in _BY_TAG and not _tag_is_content(box):
            marked = _BY_TAG[box.tag]
        if marked is not Purpose.NOTICE and "hidden" in element.attrs:
            return Purpose.HIDDEN
        if box.prose and element.attr("itemprop", "") == "author":  # more than a byline
            return Purpose.NOTICE
        if marked not in (Purpose.NOTICE, Purpose.FURNITURE):
            if (anchor := element.attr("id", "")) and (by_id := self._of_id(anchor, box)):
                named, names = min(named or by_id, by_id), f"{names} {anchor}".strip()
            marked = named or marked
            if marked and marked is not Purpose.COMMENTS and _belies_its_name(box, names):
                return None
        return (
            None
            if marked and (_is_integral(box) or (marked is Purpose.TRIMMING and _is_no_control(box)))
            else marked
        )

    def _of_id(self, anchor: str, box: Box) -> Purpose | None:
        claimed = _claimed_by(anchor[:_LONGEST_NAMES], self._discussion)
        if claimed is Purpose.COMMENTS and self._product:
            return claimed
        return None if claimed and _names_a_topic(anchor, box) else claimed


@lru_cache(maxsize=_REMEMBERED_NAMES)
def _claimed_by(names: str, discussion: bool) -> Purpose | None:
    """Several names count as the strongest of them."""
    if " " in names:
        return min(filter(None, map(_claimed_by, names.split(), repeat(discussion))), default=None)
    if _STYLE.search(names):
        return None
    words = _WORD.findall(_GENERATED.sub("", names) if _DIGIT.search(names) else names)
    run = "".join(words).lower()
    if run in _MASTHEADS or (discussion and _POSTER_STEMS.search(run)):
        purpose = Purpose.FURNITURE
    elif _NOTICE.fullmatch(run):
        purpose = Purpose.NOTICE
    elif _ASIDE_STEMS.search(run):
        purpose = Purpose.ASIDE
    elif claims := _BY_WORD.keys() & map(str.lower, words):
        purpose = min(_BY_WORD[word] for word in claims)
    else:
        return None
    return None if _NOT_A_NAME.match(names) else purpose


def _without_blocks(names: str, box: Box) -> str:
    """`modal__title` is only a title, where the `modal` around it has been judged and has stayed."""
    around = {
        name for above in islice(box.lineage(), 1, 8) for name in above.element.attr("class", "").split()
    }
    parts = (name.partition("__") for name in names.split())
    return " ".join(part if block in around and part else block + bar + part for block, bar, part in parts)


def _belies_its_name(box: Box, names: str) -> bool:
    """Whether this is data, an example of logging in, a warning about cookies, or a list of chapters."""
    if box.tag == "table" and box.element.select_one("th + th"):
        return True
    if box.amid_prose and (_CALLOUT.search(names) or any(child.tag == "pre" for child in box.children)):
        return True
    if box.amid_prose and _CONSENT.search(names) and not box.element.select_one("a, button"):
        return True
    return names.lower() == "toc" and box.element.select_one(_OTHER_PAGE) is not None


def _is_no_control(box: Box) -> bool:
    """A question that unfolds its answer, a link to a file, or a form that only makes a post editable."""
    if box.size < _SHORT_LABEL and (box.element.matches(_FILE) or box.element.select_one(_FILE)):
        return True
    if box.tag == "form":
        return box.element.select_one("p") is not None and not box.element.select_one("label, button")
    is_button = box.tag == "button" or box.element.attr("role", "") == "button"
    return is_button and box.size > _SHORTEST_QUESTION and box.element.text.rstrip().endswith(("?", "？"))


def _is_integral(box: Box) -> bool:
    """Whether taking this out would break a table, a sentence or a heading, whatever it is called."""
    if box.tag in INLINE or box.tag == "button":
        block = box.parent.block if box.parent else box
        in_sentence = block.own - box.plain >= SENTENCE / 2
        return in_sentence or (block.tag in HEADINGS and _is_title_of(box, block))
    return box.tag in ("tr", "td", "th", "pre", "dt")


def _is_title_of(box: Box, heading: Box) -> bool:
    """Whether this is the heading's words, rather than a control beside them such as "edit"."""
    if box.element.matches(".toc-backref") or box.size > 0.8 * heading.size:
        return True
    return not heading.element.text.replace(box.element.text, "", 1).strip(PERMALINK_MARKS)


def _tag_is_content(box: Box) -> bool:
    """The uses of furniture's tags inside content."""
    match box.tag:
        case "header":  # of a post or a card
            return box.element.closest("article, section, main, li") is not None
        case "footer":  # who is quoted, or who wrote what a card leads to
            return box.element.closest("blockquote, figure") is not None or _ends_a_card(box)
        case "aside":  # a callout, a footnote or a quotation
            names = box.element.attr("class", "")
            return bool(re.search("note|quote", names) or _CALLOUT.search(names))
        case "form":  # an offer
            return box.element.select_one("[class*=price], [itemprop=price]") is not None
        case "button":  # a question that unfolds its answer, or the name of an example
            is_question = box.size > _SHORTEST_QUESTION and box.element.attr("aria-expanded", "") != ""
            return is_question or box.element.attr("role", "") == "tab"
    return False


def _ends_a_card(footer: Box) -> bool:
    card = next((box for box in footer.lineage() if box.tag == "article"), None)
    return card is not None and card.size < LONGEST_CARD and card.teasing > footer.teasing


def _names_a_topic(anchor: str, box: Box) -> bool:
    """Whether an id was made from a heading, as `#cookies` is in a chapter on them, or from code."""
    # An anchor that is no link marks a place in the text; left unclosed, it holds whole paragraphs.
    if (
        box.block.tag in HEADINGS
        or box.tag == "section"
        or _FROM_CODE.fullmatch(anchor[:_LONGEST_NAMES])
        or (box.tag == "a" and "href" not in box.element.attrs)
        or box.element.matches("a[id^=toc-]:not([href^='#'])")  # a chapter in a book's contents
    ):
        return True
    first = box.children[0] if box.children else box
    name, heading = _letters(anchor), _letters(first.element.text[:200])
    if box.tag == "span":  # a term of an index
        return name == heading
    return (first.tag in HEADINGS or first.tag in ("pre", "dt")) and (
        name[:10] in heading or name[-10:] in heading
    )


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).lower()
