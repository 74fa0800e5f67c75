"""Data tables as rectangles, which pipe tables must be, and layout tables as plain blocks."""

from search_failover_local.html.dom import Element, new_element

_NOT_IN_A_CELL = "table, pre, blockquote"
_LONGEST_CELL = 1000
_MOST_ADDED_CELLS = 10
"""For each real cell. Spans are numbers that a page may choose freely."""

Grid = list[tuple[Element, list[Element]]]


def grid(table: Element) -> Grid:
    """Each row with its cells, or nothing if the table only lays the page out."""
    if table.attr("role", "") in ("presentation", "none") or table.select_one(_NOT_IN_A_CELL):
        return []
    rows = [
        (row, cells) for row in table.iter_elements("tr") if (cells := list(row.iter_elements(("td", "th"))))
    ]
    has_header = table.select_one("th") is not None
    if sum(len(cells) > 1 for _, cells in rows) < (1 if has_header else 2):
        return []
    if not has_header and any(len(cell.text) > _LONGEST_CELL for _, cells in rows for cell in cells):
        return []
    return rows


def tidy_tables(root: Element) -> None:
    for table, rows in [(table, grid(table)) for table in root.iter_elements("table")][::-1]:
        if not (rows and _square(rows)):
            for part in table.iter_elements(("caption", "thead", "tbody", "tfoot", "tr", "td", "th")):
                if part.closest("table") == table:
                    part.tag = "div"
            table.tag = "div"


def _square(rows: Grid) -> bool:
    """Repeat each cell down the rows it spans, and pad with empty ones. False if that would take too many."""
    allowance = _MOST_ADDED_CELLS * sum(len(cells) for _, cells in rows)
    hanging: dict[int, tuple[int, str]] = {}  # column -> (last row, text)
    widths = []
    for number, (row, cells) in enumerate(rows):
        column = 0
        for cell in [*cells, None]:
            while hanging.get(column, (-1, ""))[0] >= number:
                repeat = new_element("td", hanging[column][1])
                cell.insert_before(repeat) if cell else row.append(repeat)
                column += 1
                allowance -= 1
            if cell is None:
                break
            across, down = _span(cell, "colspan"), _span(cell, "rowspan")
            if (allowance := allowance - across + 1) < 0:
                return False
            for offset in range(across):
                if offset:
                    cell.insert_after(new_element("td"))
                if down > 1:
                    hanging[column + offset] = (number + down - 1, "" if offset else cell.text[:200])
            column += across
        widths.append(column)
    widest = max(widths)
    if widest * len(widths) - sum(widths) > allowance:
        return False
    for (row, _), width in zip(rows, widths, strict=True):
        for _ in range(widest - width):
            row.append(new_element("td"))
    return True


def _span(cell: Element, name: str) -> int:
    if not (value := cell.attr(name, "")):
        return 1
    del cell.attrs[name]
    return max(1, int(value[:3])) if value.isdecimal() else 1
