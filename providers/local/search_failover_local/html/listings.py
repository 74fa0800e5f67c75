"""Finds code that is not in a `<pre>`, and puts it in one."""

import re
from collections import Counter, defaultdict
from itertools import islice

from search_failover_local.html.dom import Element, children, element_before, new_element, sides

_BLOCK = (
    "div:is([class*=code i], [class*=language-], [class*=font-mono], .hljs, "
    ".prettyprint, [data-lang], [style*=white-space]):not(pre *)"
)
_CODE_NAME = re.compile(
    r"(?:^|\s)(?:(?:\w+-)?code[-_]?(?:block|snippet|sample|example|box|listing)|(?:source-?)?code|hljs"
    r"|prettyprint|language-(?!switch|select|menu)\w{3,})(?:\s|$)",
    re.IGNORECASE,
)
_KEPT_SPACES = re.compile(r"white-?space(-|:\s*)pre")
_SHOWN_AS_BLOCK = re.compile(r"display:\s*block|(?:^|\s)(?:d-|code-?)?block(?:\s|$)|hljs|language-")
_LINE_ENDS = ("p", "div", "br", "ul", "ol", "pre", "table", "hr", "h1", "h2", "h3", "h4", "h5", "h6")
_FIXED_WIDTH = re.compile("mono|courier|consolas", re.IGNORECASE)
_NOT_IN_CODE = "pre, p, h1, h2, h3, h4, ul, table, img, button"
_LINE = (
    ":is(div, td, pre):is([class*=ine], [data-line-number], .blob-code)"  # a quick first test
    ":is([data-line-number], [class*=code-line], [class*=codeLine], [class*=file-line], "
    ".blob-code, .cm-line, .CodeMirror-line, .view-line, .line-content, .line:is(.fragment > *, .code *))"
)
_LINE_NUMBER = "[class*=line-num], [class*=linenum i], [class*=lineno], [class*=blob-num]"
_NOTE_ON_A_NAME = ":scope.fragment > .ttc"  # Doxygen puts these among the lines
_CELL_OF_CODE = "td + td:last-child:is([class*=code], :has(> code, > pre))"
_WRAPPERS = 4
_NOT_CODE = re.compile(r"[\s\d]+")


def mark_listings(body: Element) -> None:
    lines = [line for line in body.select(_LINE) if not (_is_number(line) or line.parent.closest("pre"))]
    _join_lines(body, list(dict.fromkeys([*lines, *_numbered_rows(body)])))
    for code in list(body.iter_elements(("code", "samp", "tt"))):
        has_breaks = next(code.iter_elements("br"), None) is not None
        # Code inside other code may have left the page with it.
        if (has_breaks or "\n" in code.text.strip()) and code.parent and not code.parent.closest("pre, code"):
            _keep_lines(code, has_breaks)
    for block in body.select(_BLOCK):
        if _is_called_code(block) and _has_lines(block) and not block.parent.closest("pre"):
            block.tag = "pre"


def _keep_lines(code: Element, has_breaks: bool) -> None:
    """Make a block of code that has several lines, unless they are only the wrapping of the page's source."""
    looks = f"{code.attr('class', '')[:300]} {code.attr('style', '')[:300]}"
    is_styled = bool(_KEPT_SPACES.search(looks) or _SHOWN_AS_BLOCK.search(looks))
    line = code.parent.closest("p, li, dd, td, th, dt, div, section, blockquote, a, h1, h2, h3, h4, h5, h6")
    if line and line.tag not in ("p", "li", "dd", "div", "section", "blockquote"):
        # A cell, a term or a link takes one line, so each line of the code gets marks of its own.
        for line_break in list(code.iter_elements("br")):
            line_break.replace_with(new_element("span", "\n"))
        if has_breaks or is_styled:
            first, *others = code.text.strip().split("\n")
            for other in reversed(others):
                code.insert_after(new_element("code", other))
                code.insert_after(new_element("span", " "))
            code.text = first
    elif has_breaks or is_styled or (code.tag == "code" and _stands_alone(code)):
        code.tag = "pre"


def _stands_alone(code: Element) -> bool:
    """Whether no words share its line. Outside a paragraph, one of many lines is a block even then."""
    text = code.text.strip()
    if text.count("\n") > 1 and not code.closest("p"):
        return True
    nearest = (
        next((node for node in side if node.text.strip() or hasattr(node, "tag")), None)
        for side in sides(code)
    )
    return all(node is None or getattr(node, "tag", "") in _LINE_ENDS for node in nearest)


def _is_called_code(block: Element) -> bool:
    # A name of two letters, or with a hyphen, is more likely a human language's.
    names = f"{block.attr('class', '')[:300]} language-{block.attr('data-lang', '')[:30]}"
    looks = names + block.attr("style", "")[:300]
    return bool(_CODE_NAME.search(names) or (_KEPT_SPACES.search(looks) and _FIXED_WIDTH.search(looks)))


def _has_lines(block: Element) -> bool:
    if block.select_one(_NOT_IN_CODE):
        return False
    if block.select_one("div"):
        return len(children(block)) > 2 and not block.select_one(":scope > * > div")
    return "\n" in block.text.strip() or block.select_one("br") is not None


def _numbered_rows(body: Element) -> list[Element]:
    """The cells of code in tables that only number it. Indentation tells them from a list of error codes."""
    lines = []
    for table in body.iter_elements("table"):
        if not table.select_one("th, table") and (cells := table.select(_CELL_OF_CODE)):
            numbered = all((element_before(cell) or cell).text.strip().isdecimal() for cell in cells)
            if numbered and any(cell.text.startswith(("  ", "\t", "\xa0")) for cell in cells):
                lines += cells
    return lines


def _join_lines(body: Element, lines: list[Element]) -> None:
    """A viewer of source gives each line a box or a row of its own, and the numbers a column."""
    wrappers = {above for line in lines for above in _just_above(line)}
    lines = [line for line in lines if line not in wrappers]
    lines_under = Counter(above for line in lines for above in _just_above(line))
    viewers: defaultdict[Element | None, list[Element]] = defaultdict(list)
    for line in lines:
        viewers[next((above for above in _just_above(line) if lines_under[above] > 1), None)].append(line)
    for viewer, lines in viewers.items():
        if viewer is None or viewer == body or viewer.select_one("p"):
            continue
        for note in reversed(viewer.select(_NOTE_ON_A_NAME)):
            viewer.insert_after(note)
        for number in filter(_is_number, viewer.select(_LINE_NUMBER)):
            number.extract()
        code = "\n".join(line.text.strip("\r\n") for line in lines)
        if _NOT_CODE.sub("", viewer.text) == _NOT_CODE.sub("", code):
            listing = viewer.parent if viewer.tag == "tbody" else viewer
            listing.text = code
            listing.tag = "pre"


def _just_above(line: Element) -> list[Element]:
    return list(islice(line.ancestors, _WRAPPERS))


def _is_number(element: Element) -> bool:
    """Whether this holds line numbers and nothing else."""
    if _NOT_CODE.sub("", element.text):
        return False
    return element.matches(_LINE_NUMBER) or element.attr("data-line-number", "-") == element.text.strip()
