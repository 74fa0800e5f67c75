"""Changes that come before any rule: what a browser would have done, and what is never text."""

import re
from contextlib import suppress
from itertools import chain, takewhile
from typing import cast

from search_failover_local.html.dom import Element, children, new_element, siblings
from search_failover_local.html.formulas import write_formulas_as_tex
from search_failover_local.html.hidden import sort_out_hidden
from search_failover_local.html.layout import LONG_STORY
from search_failover_local.html.raised import mark_raised_text
from search_failover_local.html.tabs import label_panels

_NEVER_TEXT = (
    "script, style, title, svg, canvas, video, audio, iframe, object, noembed, noframes, "
    "select, datalist, textarea, input, rt, rp"
)
FRAMES = (
    "frame[src], iframe:is([src], [srcdoc]):not([src=''], [src^='about:'], [src^='javascript:'], "
    "noscript *, [hidden], [aria-hidden=true], [style*='display:none'], [style*='display: none'], "
    "[style*=visibility], [width='0'], [width='1'], [height='0'])"
)
# Often half of a page's elements, so they go before any other step, unless one encloses the content.
_SURELY_THE_SITES = (
    ":is(nav, dialog, [role]:is([role=navigation], [role=menu], [role=menubar], "
    "[role=contentinfo], [role=dialog], [role=search]), "
    "footer:not(main *, article *, section *, blockquote *, figure *, [class*=note]))"
    ":not(:has(h1, main, article, pre))"
)
_SHADOW_ROOT = "template:is([shadowrootmode], [shadowroot])"
_NESTED_SHADOW_ROOTS = 5
_PREVIEW_CHARS = 200
_DEEPEST_SLOT = 100
_ICON = "svg, i[aria-label], span[aria-label]"
_DRAWN_MARK = "td :is(i, span, div, svg):is([class*=check], [class*=tick], [class*=cross], [class*=xmark])"
_SIGNS = {
    **dict.fromkeys(("check", "checkmark", "tick"), "✓"),
    **dict.fromkeys(("cross", "xmark"), "✗"),
    # Beside these, a name does not say what is drawn.
    **dict.fromkeys(("no", "not", "off", "false", "disabled", "inactive", "empty", "box", "unchecked"), ""),
}


def prepare(root: Element, *, main_only: bool = False) -> Element:
    """The page's body, ready for the rules. `main_only` leaves out what is plainly not the content."""
    _close_tracking_frame(root)
    if main_only:
        root.remove(_SURELY_THE_SITES)
    body = root.select_one("body") or _body_of_frames(root)
    sheets = [style.text for style in root.iter_elements("style")]
    if next(body.iter_elements("template"), None):
        _place_streamed_parts(body)
        _open_shadow_roots(body)
        body.remove("template")
    _write_frames(body)
    write_formulas_as_tex(body)
    _write_marks_as_text(body)
    body.remove(_NEVER_TEXT)
    _unmask_addresses(body)
    if main_only:
        body = _evident_main(body) or body
    mark_raised_text(body, sheets)
    sort_out_hidden(body, sheets, label_panels(body))
    _clip_previews(body)
    return body


def _close_tracking_frame(root: Element) -> None:
    """`<noscript><iframe/></noscript>` takes in the rest of the page, but not where scripts run."""
    for frame in list(root.iter_elements("iframe"))[-1:]:
        if frame.matches("noscript > *") and (rest := frame.text.partition("</noscript>")[2]):
            holder = frame.parent
            holder.tag = "div"
            holder.set_inner_html(rest)
            holder.unwrap()


def _evident_main(body: Element) -> Element | None:
    """The only `<main>`, if it has the headline and most of the text. Then the rest need not be looked at."""
    mains = list(body.iter_elements("main"))
    if len(mains) != 1 or not 0 < len(mains[0].select("h1")) == len(body.select("h1")):
        return None
    main = mains[0]
    if sum(len(paragraph.text) for paragraph in body.select("p:not(main *)")) >= LONG_STORY:
        return None
    around = takewhile(body.__ne__, chain([main], main.ancestors))
    outside = sum(len(other.text) for part in around for other in siblings(part))
    return main if not outside or len(main.text) > outside else None


def _body_of_frames(root: Element) -> Element:
    body = new_element("body")
    for frame in root.select("frame"):
        body.append(frame)
    return body


def _write_frames(body: Element) -> None:
    """As the document that a frame carries, or else as a link to the one that it loads."""
    for frame in [frame for frame in body.iter_elements(("frame", "iframe")) if frame.matches(FRAMES)]:
        block = new_element("div")
        if (document := frame.attr("srcdoc", "")) and _is_shallow(frame):
            block.set_inner_html(document)
            block.remove("template")
        else:
            link = new_element("a", (frame.attr("title", "") or frame.attr("name", "")).strip() or "frame")
            link.attrs["href"] = frame.attr("src", "")
            block.append(link)
        frame.replace_with(block)


def _open_shadow_roots(body: Element) -> None:
    """A component's own markup comes in a template, with slots for the children that the page gives it."""
    for _ in range(_NESTED_SHADOW_ROOTS):
        for template in body.select(f"{_SHADOW_ROOT}:not(template *)"):
            if _is_shallow(template):
                _open_shadow_root(template.parent, template)


def _open_shadow_root(host: Element, template: Element) -> None:
    shadow = new_element("span")
    shadow.set_inner_html(template.inner_html)
    template.extract()
    slots = {slot.attr("name", ""): slot for slot in shadow.select("slot") if _is_shallow(slot)}
    names = {child: child.attr("slot", "") for child in children(host)}
    given = [(node, names.get(cast(Element, node), "")) for node in host]
    for name in slots.keys() & {name for node, name in given if node.text.strip()}:
        slots[name].text = ""  # what it shows when it is given nothing
    host.insert(0, shadow)
    for node, name in given:
        slots.get(name, host).append(node)
    shadow.unwrap()


def _is_shallow(slot: Element) -> bool:
    """Moving parts into each other must not nest them without end."""
    return len(list(slot.ancestors)) < _DEEPEST_SLOT


def _place_streamed_parts(body: Element) -> None:
    """React sends slow parts last and hidden, as `S:1`, for a script to move to the slot `B:1` or `P:1`."""
    slots = {slot.attr("id", "")[2:]: slot for slot in body.select("template:is([id^='B:'], [id^='P:'])")}
    for part in body.select("body > div[hidden][id^='S:']") if slots else ():
        slot = slots.pop(part.attr("id", "")[2:], None)
        if slot and part not in slot.ancestors and _is_shallow(slot):
            part.attrs.clear()
            slot.replace_with(part)


def _unmask_addresses(body: Element) -> None:
    """A proxy masks whatever has an @, such as `package@1.2`: the first byte is the key to the others."""
    for masked in body.select("[data-cfemail]"):
        with suppress(ValueError):
            key, *rest = bytes.fromhex(masked.attr("data-cfemail", ""))
            link = masked.closest("a[href*=email-protection]")
            masked.text = bytes(byte ^ key for byte in rest).decode()
            if link:
                link.tag = "span"


def _write_marks_as_text(body: Element) -> None:
    """A tick may be all that a cell says, or all that tells a finished task from an open one."""
    tables = [table for table in body.iter_elements("table") if not table.select_one("table")]
    for cell in [cell for table in tables for cell in table.select(f"td:has({_ICON})")]:
        icon = cell.select_one(_ICON)
        if icon and cell.text.strip() == icon.text.strip() and not cell.select_one("a, img"):
            title = icon.select_one("title")
            cell.text = (title or icon).text.strip() or icon.attr("aria-label", "")
    marks = {mark.closest("td"): mark for table in tables for mark in table.select(_DRAWN_MARK)}
    for place, mark in marks.items():
        words = set(re.split(r"[-_\s]+", mark.attr("class", "")[:200].lower()))
        signs = {_SIGNS[word] for word in words & _SIGNS.keys()}
        if place and len(signs) == 1 and not (place.text.strip() or place.select_one("a, img")):
            place.text = signs.pop()
    for box in list(body.iter_elements("input")):
        if box.attr("type", "") == "checkbox" and "disabled" in box.attrs and box.closest("li"):
            box.replace_with(new_element("span", "[x] " if "checked" in box.attrs else "[ ] "))


def _clip_previews(body: Element) -> None:
    """A link may carry the whole text it leads to, of which the style sheet shows a line or two."""
    for preview in body.select("[class*=line-clamp]:is(a *, .btn *, button *)"):
        if len(text := preview.text) > 2 * _PREVIEW_CHARS:
            preview.text = text[:_PREVIEW_CHARS] + "…"
