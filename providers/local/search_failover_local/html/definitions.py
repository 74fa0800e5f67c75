"""Definition lists in Markdown's usual extension, in which indentation shows what a term owns.

-s
--shared
: The first paragraph.

  The second.
"""

from itertools import takewhile
from typing import cast

from search_failover_local.html.dom import Element, Text, new_element
from search_failover_local.html.outline import HEADINGS

# Control characters, which no reply may hold, stand in for what the library cannot write.
_DEFINITION = "\x03"
_SYNONYM = "\x04"
_BULLETS = ("- ", "* ", "+ ")
_BLOCKS = ("pre", "table", "ul", "ol", *HEADINGS)
_ENTRY_PARTS = (
    "blockquote:has(> dl, > div > dl), summary, td:only-child > p:first-child:has(> code), div.Bd-indent, "
    ":is(.note, .tip, .warning, .caution, .important, .admonition) > :is(h3, h4, h5, h6):first-child"
)
_LONGEST_SIGNATURE = 600
_ANY_HEADING = ", ".join(sorted(HEADINGS))
# Where Markdown has one line only, or has marks of its own around the lines.
_NO_ROOM = f"td, th, caption, dt, a, b, strong, em, i, code, blockquote, {_ANY_HEADING}"


def find_entries(root: Element) -> None:
    """Make terms and definitions of the entries that manuals set in other ways, before tables are tidied."""
    for element in root.select(_ENTRY_PARTS):
        if element.tag == "blockquote":  # only there to indent the list
            element.tag = "div"
        elif element.tag in HEADINGS:
            _demote(element)
        elif element.tag == "summary":
            _lead_with_heading(element)
        elif element.tag == "p":
            _split_cell(element)
        else:
            _adopt_term(element)


def _demote(title: Element) -> None:
    """As a heading, a callout's title would own all that follows the callout, in place of its section."""
    line = new_element("p")
    title.insert_before(line)
    line.append(title)
    title.tag = "b"
    if title.text.rstrip()[-1:].isalnum():
        title.append(new_element("span", ":"))


def _lead_with_heading(summary: Element) -> None:
    """What a style sheet floats beside a signature, such as its version, would end the entry before it."""
    if heading := summary.select_one(_ANY_HEADING):
        heading.parent.insert(0, heading)


def _adopt_term(indented: Element) -> None:
    """A manual page may set an option as a paragraph, above an indented block."""
    term = indented.previous_sibling
    while isinstance(term, Text):
        term = term.previous_sibling
    if term and getattr(term, "tag", "") == "p" and not term.text.rstrip().endswith((".", ":")):
        term.tag, indented.tag = "dt", "dd"


def _split_cell(signature: Element) -> None:
    """In a table of one column, a cell may hold a signature and then its description."""
    cell, style = signature.parent, signature.attr("class", "")
    blocks = cell.select(":scope > *")
    if len(blocks) < 2 or len(signature.text) > _LONGEST_SIGNATURE or signature.text.rstrip().endswith("."):
        return
    # Several signatures share a class, which the description lacks.
    alike = list(takewhile(lambda block: style and block.attr("class", "") == style, blocks))
    definition = new_element("dd")
    for node in list(cell):
        definition.append(cast(Element, node))
    for term in alike if 0 < len(alike) < len(blocks) else [signature]:
        term.tag = "dt"
        cell.append(term)
    cell.append(definition)


def mark_definitions(root: Element) -> None:
    """Turn each definition into a list item, which the library indents, for `write_definitions` to finish."""
    terms = list(root.iter_elements("dt"))
    for group in dict.fromkeys(term.parent for term in terms):
        if not group.closest(_NO_ROOM):
            _mark_group(group)


def _mark_group(group: Element) -> None:
    term = None
    defined = False
    for node in list(group):
        tag = getattr(node, "tag", "")
        if isinstance(node, Text) or not tag or not (node.text.strip() or node.select_one("img")):
            continue
        if tag == "dt":
            if term and not defined and _is_inline(term) and _is_inline(node):
                node.insert(0, new_element("span", _SYNONYM))
            term, defined = node, False
        elif tag == "dd" and term and not _is_layout(term, node):
            holder = new_element("ul")
            node.insert_before(holder)
            holder.append(node)
            node.tag = "li"
            node.insert(0, new_element("span", _DEFINITION))
            defined = True
        else:
            term = None


def _is_inline(term: Element) -> bool:
    return next(term.iter_elements(_BLOCKS), None) is None


def _is_layout(term: Element, definition: Element) -> bool:
    """Some pages set whole articles in a definition list; and a heading owns its text already."""
    if not _is_inline(term):
        return True
    return definition.select_one(_ANY_HEADING) is not None and not term.select_one("code, [class*=sig]")


def write_definitions(markdown: str) -> str:
    """Write a colon for each definition's bullet, and close up the lines around each mark."""
    for mark, bullet_chars, written in ((_DEFINITION, len("- "), ": "), (_SYNONYM, 0, "")):
        pieces = markdown.split(mark)
        for number in range(1, len(pieces)):
            before = pieces[number - 1]
            if not bullet_chars or before.endswith(_BULLETS):
                pieces[number - 1] = _close_up(before[: len(before) - bullet_chars]) + written
                pieces[number] = pieces[number].lstrip(" \n")
        markdown = "".join(pieces)
    return markdown


def _close_up(text: str) -> str:
    """Without the blank line above its last."""
    lines = text.rsplit("\n", 2)
    return f"{lines[0]}\n{lines[2]}" if len(lines) == 3 and not lines[1].strip() else text
