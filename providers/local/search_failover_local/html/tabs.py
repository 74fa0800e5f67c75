"""Puts the label of each tab above its panel, and finds the panels that a reader can unfold."""

import re
from collections.abc import Iterator
from itertools import islice

from search_failover_local.html.dom import Element, children, element_after, first_words, new_element

_CONTROL = "[aria-controls]:not([aria-haspopup]:not([aria-haspopup=false]), input, [role=combobox])"
_TAB = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], [data-toggle=pill], [data-bs-toggle=pill]"
_PANEL = "[role=tabpanel]"
# Without ARIA, a class names the row of labels, or each label.
_ROW_NAME = re.compile(
    r"(?i)(?:^|[-_ ])tab(?:s|(?:s|bed)?[-_]*(?:labels|list|nav|bar|headers?|buttons|titles))(?: |$)"
)
_LABEL_NAME = re.compile(r"(?i)(?:^|[-_ ])tab(?:bed)?[-_]*(?:label|set)(?: |$)")
_PANEL_NAME = re.compile(r"(?i)(?<![a-z])tab(?!le)|pane|blocks?\b|language-")
_ONLY_OPENS = re.compile(
    r"(?i)\W*((show|read|see|view|load) )?(more|less|all|expand|collapse|toggle|close)\b"
)
_OWN_LABELS = ("aria-label", "data-title", "data-label", "data-tab-title", "label", "title")
_LONGEST_LABEL = 80
_WRAPPERS = 3


def label_panels(body: Element) -> set[Element]:
    """Label the panels of tabs and accordions, and return them: they are a click away, not hidden."""
    found = body.select(
        f"{_CONTROL}, [role^=tab], [data-toggle], [data-bs-toggle], [class*=tab]:not([class*=table])"
    )
    if not found:
        return set()
    marked = [element for element in found if element.matches(f"{_CONTROL}, {_TAB}, {_PANEL}")]
    labels: dict[Element, Element] = dict(_tied_by_id(body, marked))
    tied = set(labels.values())
    rows = [tab.closest("[role=tablist]") for tab in marked if tab.matches(_TAB) and tab not in tied]
    rows += [row for row in found if _ROW_NAME.search(row.attr("class", "")[:200])]
    for row in dict.fromkeys(filter(None, rows)):
        for panel, label in _tied_by_order(row):
            labels.setdefault(panel, label)
    for element in found:
        if _LABEL_NAME.search(element.attr("class", "")[:200]):
            for label in [element] if element.tag == "label" else element.select(":scope > label"):
                if (after := element_after(label)) and after.tag == "div":
                    labels.setdefault(after, label)
    for panel, label in labels.items():
        _move_label(label, panel)
    for panel in marked:
        if panel not in labels and panel.matches(_PANEL) and "slide" not in panel.attr("class", ""):
            _write_label(next(filter(None, (panel.attr(name, "") for name in _OWN_LABELS)), ""), panel)
    return set(labels)


def _tied_by_id(body: Element, marked: list[Element]) -> Iterator[tuple[Element, Element]]:
    """Each panel with the control that names it, or that it names."""
    by_id = {element.attr("id", ""): element for element in reversed(body.select("[id]"))} if marked else {}
    by_id.pop("", None)
    for element in marked:
        if element.matches(_PANEL):
            label = by_id.get(element.attr("aria-labelledby", ""))
            if label and label.matches(f"{_TAB}, button, label") and _are_apart(label, element):
                yield element, label
            continue
        targets = (
            element.attr(name, "") for name in ("aria-controls", "data-bs-target", "data-target", "href")
        )
        panel = next(filter(None, (by_id.get(target.removeprefix("#")) for target in targets)), None)
        if panel and _are_apart(element, panel) and (element.matches(_TAB) or _holds_text(panel)):
            yield panel, element


def _tied_by_order(row: Element) -> Iterator[tuple[Element, Element]]:
    """The labels of a row with the panels that follow it, if there are as many of each."""
    labels = row.select(_TAB) or _items(row)
    if len(labels) < 2 or any(len(label.text.strip()) > _LONGEST_LABEL for label in labels):
        return
    if row.select_one("a[href]:not([href^='#'], [href^='javascript:'])"):  # each tab is another page
        return
    for wrapper in [row, *islice(row.ancestors, _WRAPPERS - 1)]:
        if not (first := element_after(wrapper)):
            continue
        following = [first]
        while len(following) <= len(labels) and (later := element_after(following[-1])):
            following.append(later)
        named = [panel for panel in following if _is_panel(panel)]
        inside = _items(first)
        are_panels = _is_panel(first) or all(map(_is_panel, inside))
        for panels in (first.select(f"{_PANEL}:not(:scope {_PANEL} *)"), named, inside if are_panels else []):
            if len(panels) == len(labels):
                yield from zip(panels, labels, strict=True)
                return
        return


def _items(parent: Element) -> list[Element]:
    """The children that have text, looking through wrappers that have only one."""
    items = [child for child in children(parent) if first_words(child)]
    return _items(items[0]) if len(items) == 1 else items


def _is_panel(element: Element) -> bool:
    return bool(_PANEL_NAME.search(f"{element.attr('role', '')} {element.attr('class', '')[:200]}"))


def _are_apart(label: Element, panel: Element) -> bool:
    return label != panel and panel not in label.ancestors and label not in panel.ancestors


def _holds_text(panel: Element) -> bool:
    """Whether a panel is something to read, rather than a menu, a dialog or a form."""
    if panel.matches("dialog, [role=dialog], [role=tooltip], [aria-modal]") or panel.select_one("form"):
        return False
    return 2 * sum(len(link.text) for link in panel.iter_elements("a")) < len(panel.text.strip())


def _move_label(label: Element, panel: Element) -> None:
    words = " ".join(label.text.split()) or label.attr("aria-label", "")
    if label.closest("h1, h2, h3, h4, h5, h6, dt, summary, p, td, th") or label.select_one(
        "h2, h3, h4, h5, h6"
    ):
        # It is in its place already, but as a button it would be taken for a control.
        if label.tag == "button" or label.attr("role", "") == "button":
            label.tag = "div" if label.select_one("h2, h3, h4, h5, h6") else "span"
            label.attrs.clear()
    elif len(words) <= _LONGEST_LABEL and not _ONLY_OPENS.match(words) and first_words(panel):
        label.text = ""
        _write_label(words, panel)


def _write_label(words: str, panel: Element) -> None:
    if not any(map(str.isalpha, words)) or len(words) > _LONGEST_LABEL or first_words(panel) in ("", words):
        return
    line = new_element("p")
    line.append(new_element("b", words))
    if panel.tag in ("li", "dd", "td") or (panel.tag != "pre" and panel.select_one("p, pre, ul, table")):
        panel.insert(0, line)
    else:
        panel.insert_before(line)
