"""Text that a visitor never sees, told from text that is a click or a scroll away."""

import re
from collections.abc import Iterator

from search_failover_local.html.dom import Element, element_after, element_before
from search_failover_local.html.layout import LONG_STORY

_MARKED = (
    "noscript, [hidden], [aria-hidden=true]:not(a[href]:not([href^='#'])), "  # a card's second link is seen
    ".hidden, .hide, .d-none, .invisible, .is-hidden, .clipped, "
    ".visually-hidden, .visuallyhidden, .screen-reader-text, [class*=sr-only], [class*=srOnly]"
)
# A quick first test for the selectors above and below.
_MAY_BE_MARKED = (
    "noscript, [hidden], [aria-hidden], "
    "[class]:is([class*=hid], [class*=none], [class*=visible], [class*=nly], .clipped, .screen-reader-text)"
)
_ONLY_ON_PHONES = r"div:is(.sm\:hidden, .md\:hidden, .lg\:hidden, .d-md-none, .d-lg-none, .visible-xs)"
_NOT_ON_PHONES = ".hidden-xs, .d-none[class*=md-], .d-none[class*=lg-], .hidden[class*=':']"
_NOTHING = r"(?:0|0?\.0\d*)[a-z%]*\s*(?:[;!]|$)"
_OUT_OF_SIGHT = re.compile(
    rf"""(?:^|;)\s*+(?:
        display\s*:\s*none | transform\s*:\s*scale\(0\) | clip-path\s*:\s*inset\((?:50|100)%
        | clip\s*:\s*rect\(\s*(?:[01](?:px)?[ ,]+){{3}}
        | (?:(?:margin-)?(?:left|right|top)|text-indent)\s*:\s*-(?:\d{{4}}|999|\d{{3}}(?:r?em|v[wh]))
        | (?P<faded>visibility\s*:\s*(?:hidden|collapse) | opacity\s*:\s*{_NOTHING})
        | (?P<inkless>font-size\s*:\s*(?:{_NOTHING}|1p[xt]) | color\s*:\s*(?:transparent|rgba\([^()]*,\s*0\)))
        | (?P<flat>(?:max-)?(?:height|width)\s*:\s*(?:{_NOTHING}|1px))
    )""",
    re.VERBOSE,
)
_COLOURS = re.compile(r"(?:^|;)\s*(?:(background)(?:-color)?|color)\s*:\s*(#\w+|white|black|rgb\([^()]*\))")
_SHADES = {"white": "#fff", "#ffffff": "#fff", "black": "#000", "#000000": "#000"}
_ANIMATED = re.compile("transform|transition|animat|will-change|fade|reveal|data-w-id|data-aos")
_FOLDED = re.compile(
    r"""(?<![a-z])tab(?!le)|accordion|collaps|faq|answer|spoiler|expand|until-found  # one click away
    | \b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)                          # hidden only on phones
    | \bs:\d                                                                         # streamed by React
    """,
    re.VERBOSE,
)
_BLOCKS = "p, div, li, br, table, section, h1, h2, h3"
_LINES = "pre, p, td, font, b, strong, em"
_OPENER = "h2, h3, h4, h5, h6, dt, summary, button, [aria-expanded], [aria-controls], [class*=toggle]"
_LONGEST_OPENER = 200

_LONGEST_SHEET = 2000
_CONDITIONAL = re.compile(r"@[^{};@]*+\{(?:[^{}]*+\{[^{}]*+\})*+[^{}]*+\}")
_ONE_NAME = re.compile(r"[a-z]*([.#][A-Za-z][\w-]*)", re.ASCII)
_MOST_NAMES = 20


def sort_out_hidden(body: Element, sheets: list[str], panels: set[Element]) -> None:
    """Remove hidden lines. A hidden block may be the page, awaiting its script, so it is only marked."""
    hidden = dict.fromkeys(_hidden_by_sheets(body, sheets))
    for part in body.select(f":is({_MAY_BE_MARKED}):is({_MARKED}, {_ONLY_ON_PHONES})"):
        if part.tag != "div" or not part.matches(_ONLY_ON_PHONES) or part.matches(_MARKED):
            hidden[part] = None
        elif _has_wider_copy(part):
            part.extract()
    styled = {part: part.attr("style", "").lower() for part in body.select("[style]")}
    suspect = {
        style for style in set(styled.values()) if "background" in style or _OUT_OF_SIGHT.search(style)
    }
    hidden |= {part: None for part, style in styled.items() if style in suspect and _hides(style, part)}
    parts = [part for part in hidden if len(part) or part.tag == "img"]
    folded = {part for part in parts if part in panels or (part.text.strip() and _is_folded(part))}
    for part in parts:
        if part in folded:
            part.attrs.pop("hidden", None)
        elif part.select_one(_BLOCKS) and (len(part.text) > LONG_STORY or not part.closest(_LINES)):
            part.attrs["hidden"] = ""
        else:
            part.extract()


def _has_wider_copy(part: Element) -> bool:
    beside = filter(None, (element_before(part), element_after(part)))
    return any(other.matches(_NOT_ON_PHONES) and len(other.text) * 2 > len(part.text) for other in beside)


def _hides(style: str, element: Element) -> bool:
    style = style.lower()
    for found in _OUT_OF_SIGHT.finditer(style):
        match found.lastgroup:
            case "faded":  # unless it fades in
                hides = not _ANIMATED.search(" ".join([style, element.attr("class", ""), *element.attrs]))
            case "inkless":  # unless its parts have styles of their own, or a picture shows through
                hides = "background" not in style and not element.select_one("[class], [style], a, img")
            case "flat":  # unless its content spills out, or fills its padding
                hides = "hidden" in style and "padding-" not in style
            case _:
                hides = True
        if hides:
            return True
    colours = _COLOURS.findall(style) if "background" in style else []
    shades = {ground[:1]: _SHADES.get(colour, colour) for ground, colour in colours}
    return len(shades) == 2 and shades[""] == shades["b"] and not element.select_one("[class], [style], a")


def _hidden_by_sheets(body: Element, sheets: list[str]) -> Iterator[Element]:
    """By a rule for one name that no other rule could undo. A long sheet is a theme's, and is not read."""
    sheet = "".join([sheet for sheet in sheets if len(sheet) < _LONGEST_SHEET][:_MOST_NAMES])
    styles: dict[str, str] = {}
    for rule in _CONDITIONAL.sub("", sheet).split("}"):
        selectors, _, style = rule.partition("{")
        for selector in selectors.split(",") if _OUT_OF_SIGHT.search(style) else ():
            name = _ONE_NAME.fullmatch(selector.strip())
            if name and len(styles) < _MOST_NAMES and sum(other.count(name[1]) for other in sheets) == 1:
                styles[name[0]] = style
    for selector, style in styles.items():
        yield from (element for element in body.select(selector) if _hides(style, element))


def _is_folded(element: Element) -> bool:
    """Whether a reader can unfold this, as an answer, a slide or another language's example."""
    attr = element.attr
    marks = f"{attr('class', '')} {attr('id', '')} {attr('role', '')} {attr('hidden', '')}"
    if _FOLDED.search(marks.replace("Tab", " tab").lower()) or element.select_one("pre"):
        return True
    if element.tag not in ("div", "section", "article", "dd", "li", "ul", "p", "tr", "pre"):
        return False
    before, after = element_before(element), element_after(element)
    alike = [other for other in (before, after) if other and _kind(other) == _kind(element)]
    if element.tag == "pre":
        return bool(alike)
    if element.tag == "tr":  # the rest of a long table, or a branch of a tree
        return any(other.attr("style", "") == element.attr("style", "") for other in alike)
    if before and before.matches("[aria-expanded], [aria-controls]"):
        return True
    # A question or a button, then this, then the next of them or nothing.
    if before and (not after or after.tag == before.tag != "p") and _opens(before):
        return True
    return bool(alike and _kind(element)[1] and element.select_one("p, h2, h3, h4"))  # one of several slides


def _opens(element: Element) -> bool:
    text = element.text.strip()
    if not 0 < len(text) < _LONGEST_OPENER:
        return False
    is_question = text[-1] in "?？" and element.tag != "p"
    return is_question or element.matches(_OPENER) or element.select_one(_OPENER) is not None


def _kind(element: Element) -> tuple[str, str]:
    """Tag and first class, unless that class is only what hides it."""
    name = element.attr("class", "").strip().partition(" ")[0]
    return element.tag, "" if f".{name}," in _MARKED else name
