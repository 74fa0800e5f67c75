"""Data tables as rectangles, which pipe tables must be, and layout tables as plain blocks."""

from collections.abc import Callable

from search_failover_local.html.dom import Element, Text, new_element

_CELLS = ("td", "th")
_PARTS = ("caption", "thead", "tbody", "tfoot", "tr", *_CELLS)
_NOT_IN_A_CELL = "table, pre, blockquote"
_LONGEST_CELL = 1000
_LONGEST_REPEAT = 200
# For each real cell. Spans are numbers that a page may choose freely.
_MOST_ADDED_CELLS = 5


def tidy_tables(root: Element) -> None:
    for table in list(root.iter_elements("table")):
        _inline_one_liners(table)
        if not (_holds_data(table) and _square(table)):
            _flatten(table)


def _inline_one_liners(table: Element) -> None:
    """Code of one line fits in a cell, and so need not cost a table its columns."""
    if table.select_one("th + th") and not table.select_one("table"):
        examples = table.select("pre")
        if not any("\n" in example.text for example in examples):
            for example in examples:
                example.tag = "code"


def _flatten(part: Element) -> None:
    part.tag = "div"
    for child in list(part):
        if not isinstance(child, Text) and getattr(child, "tag", "") in _PARTS:
            _flatten(child)


def _holds_data(table: Element) -> bool:
    if table.attr("role", "") in ("presentation", "none") or table.select_one(_NOT_IN_A_CELL):
        return False
    if table.select_one("th"):
        return table.select_one(":is(td, th) + :is(td, th)") is not None
    if len(table.select("td:nth-child(2)")) < 2:
        return False
    return all(len(cell.text) <= _LONGEST_CELL for cell in table.iter_elements("td"))


def _square(table: Element) -> bool:
    """Give every row the same number of cells. False if that would take too many new ones."""
    table.remove("tr:not(:has(td, th))")
    rows = table.select("tr")
    widths = list(map(_width, rows))
    allowance = (1 + _MOST_ADDED_CELLS) * sum(widths)
    if table.select_one("[colspan], [rowspan]"):
        if not _unspan(rows, allowance):
            return False
        widths = list(map(_width, rows))
    widest = max(widths, default=0)
    if widest * len(rows) > allowance:
        return False
    for row, width in zip(rows, widths, strict=True):
        for _ in range(widest - width):
            row.append(new_element("td"))
    return True


def _unspan(rows: list[Element], allowance: int) -> bool:
    """Repeat a cell down the rows it spans, and follow it with empty cells across its columns."""
    hanging: dict[int, tuple[int, str]] = {}  # column -> (the last row it reaches, its text)
    additions: list[tuple[Callable[[Element], None], str]] = []
    for number, row in enumerate(rows):
        column = 0
        for cell in [*row.iter_elements(_CELLS), None]:
            while column in hanging and hanging[column][0] >= number:
                additions.append((cell.insert_before if cell else row.append, hanging[column][1]))
                column += 1
            if cell:
                across, down = _take_span(cell, "colspan"), _take_span(cell, "rowspan")
                additions += [(cell.insert_after, "")] * (across - 1)
                for offset in range(across if down > 1 else 0):
                    hanging[column + offset] = (
                        number + down - 1,
                        "" if offset else cell.text[:_LONGEST_REPEAT],
                    )
                column += across
            if len(additions) > allowance:
                return False
    for add, text in additions:
        add(new_element("td", text))
    return True


def _width(row: Element) -> int:
    return len(list(row.iter_elements(_CELLS)))


def _take_span(cell: Element, name: str) -> int:
    value = cell.attrs.pop(name, None) or ""
    return max(1, int(value[:3])) if value.isdecimal() else 1
