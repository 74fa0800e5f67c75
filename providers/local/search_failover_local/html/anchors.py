"""Where in the Markdown each of a page's fragments leads."""

from search_failover_local.html.dom import Element

_IN_CODE = "data-anchors"


def note_anchors_in_code(body: Element) -> None:
    """Code is about to lose its markup, so each block takes note of the anchors inside it."""
    for pre in body.select("pre:has([id], a[name])"):
        names = (inner.attr("id", "") or inner.attr("name", "") for inner in pre.select("[id], a[name]"))
        pre.attrs[_IN_CODE] = " ".join(names)
