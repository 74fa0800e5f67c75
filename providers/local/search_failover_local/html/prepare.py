"""Changes that come before any rule: what a browser would have done, and what is never text."""

from search_failover_local.html.dom import Element, new_element

_NEVER_TEXT = (
    "script, style, template, title, svg, canvas, video, audio, iframe, object, noembed, noframes, "
    "select, datalist, textarea, input, rt, rp"
)
_PREVIEW_CHARS = 200
_DEEPEST_SLOT = 100
_ICON = "svg, i[aria-label], span[aria-label]"
_TEX = 'annotation[encoding="application/x-tex"]'


def prepare(root: Element) -> Element:
    """The page's body, ready for the rules."""
    body = root.select_one("body") or _frames_as_links(root)
    _place_streamed_parts(body)
    _write_formulas_as_tex(body)
    _write_marks_as_text(body)
    body.remove(_NEVER_TEXT)
    _clip_previews(body)
    return body


def _frames_as_links(root: Element) -> Element:
    body = new_element("body")
    for frame in root.select("frame[src]"):
        link = new_element("a", frame.attr("title", "") or frame.attr("name", "") or "frame")
        link.attrs["href"] = frame.attr("src", "")
        body.append(link)
        body.append(new_element("br"))
    return body


def _place_streamed_parts(body: Element) -> None:
    """React sends slow parts last and hidden, as `S:1`, for a script to move to the slot `B:1` or `P:1`."""
    slots = {slot.attr("id", "")[2:]: slot for slot in body.select("template:is([id^='B:'], [id^='P:'])")}
    for part in body.select("body > div[hidden][id^='S:']") if slots else ():
        slot = slots.pop(part.attr("id", "")[2:], None)
        if slot and part not in (above := list(slot.ancestors)) and len(above) < _DEEPEST_SLOT:
            part.attrs.clear()
            slot.replace_with(part)


def _write_formulas_as_tex(body: Element) -> None:
    for formula in body.select("math, script[type^='math/tex']"):
        source = formula if formula.tag == "script" else formula.select_one(_TEX)
        if tex := (source.text if source else formula.attr("alttext", "")).strip():
            formula.replace_with(new_element("span", f"${tex}$"))


def _write_marks_as_text(body: Element) -> None:
    """A tick may be all that a cell says, or all that tells a finished task from an open one."""
    tables = [table for table in body.iter_elements("table") if not table.select_one("table")]
    for cell in [cell for table in tables for cell in table.select(f"td:has({_ICON})")]:
        icon = cell.select_one(_ICON)
        if icon and cell.text.strip() == icon.text.strip() and not cell.select_one("a, img"):
            title = icon.select_one("title")
            cell.text = (title or icon).text.strip() or icon.attr("aria-label", "")
    for box in list(body.iter_elements("input")):
        if box.attr("type", "") == "checkbox" and "disabled" in box.attrs and box.closest("li"):
            box.replace_with(new_element("span", "[x] " if "checked" in box.attrs else "[ ] "))


def _clip_previews(body: Element) -> None:
    """A link may carry the whole text it leads to, of which the style sheet shows a line or two."""
    for preview in body.select("a [class*=line-clamp]"):
        if len(text := preview.text) > 2 * _PREVIEW_CHARS:
            preview.text = text[:_PREVIEW_CHARS] + "…"
