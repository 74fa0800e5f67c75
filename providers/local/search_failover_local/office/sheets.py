"""Writes a workbook's sheets as Markdown tables, holding little more than their text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from urllib.parse import quote

from search_failover_local.documents import Converted
from search_failover_local.office.conversion import COMMENTS_NOTE, refuse_if_long, with_margins
from search_failover_local.office.marks import write_scripts

MOST_COLUMNS = 16_384
_BETWEEN_CELLS = "\0"
_LONGEST_REPEAT = 200
_MOST_RANGES_NAMED = 20
_DEFAULT_NAME = re.compile(r"Sheet ?\d*")
_NEGATIVE_SIGN = re.compile(r"[-\u2212(]")
_NONZERO_DIGIT = re.compile("[1-9]")
_HYPERLINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)
_FORMULAS_NOTE = "Some cells hold a formula with no stored result, so the formula is shown, starting with =."


class Workbook:
    """Collects the finished sheets of one file, and refuses it as soon as it holds too much text."""

    def __init__(self) -> None:
        self._sheets: list[tuple[str, str]] = []
        self._hidden_sheets: list[str] = []
        self._characters = 0
        self.headers: list[str] = []
        self.footers: list[str] = []
        self.has_comments = self.has_bare_formulas = self.has_hidden_cells = False

    def count(self, characters: int) -> None:
        self._characters += characters
        refuse_if_long(self._characters)

    def add(self, sheet: "Sheet") -> None:
        if text := "\n\n".join(filter(None, sheet.blocks())):
            self._sheets.append((sheet.name, text))

    def add_hidden(self, name: str) -> None:
        self._hidden_sheets.append(cell_text(name))

    def converted(self) -> Converted:
        is_alone = len(self._sheets) == 1 and not self._hidden_sheets
        blocks = []
        for name, text in self._sheets:
            blocks += [text] if is_alone and _DEFAULT_NAME.fullmatch(name) else [f"## {name}", text]
        hidden = ", ".join(self._hidden_sheets)
        if hidden:
            blocks.append(f"[Hidden sheets, left out: {hidden}]")
        notes = {
            f"Hidden sheets are left out: {hidden}.": bool(hidden),
            "Hidden rows or columns are left out, and named under their table.": self.has_hidden_cells,
            _FORMULAS_NOTE: self.has_bare_formulas,
            COMMENTS_NOTE: self.has_comments,
        }
        body = "\n\n".join(blocks)
        markdown = body and with_margins(body, self.headers, self.footers)
        return Converted(markdown, notes=tuple(note for note, applies in notes.items() if applies))


class Sheet:
    """One sheet's cells. Rows and columns are counted from 0."""

    def __init__(self, name: str, workbook: Workbook) -> None:
        self.name = cell_text(name)
        self._workbook = workbook
        # One string for each row, as an object for each cell would take ten times the memory.
        self._rows: dict[int, str] = {}
        self._columns: set[int] = set()
        self._hidden_columns = bytearray(MOST_COLUMNS)
        self._links: defaultdict[int, dict[int, str]] = defaultdict(dict)
        self._additions: defaultdict[int, dict[int, str]] = defaultdict(dict)
        self._merges: list[tuple[int, int, int]] = []
        self.hidden_rows: set[int] = set()
        """Those that the author hid. Rows that a filter or a collapsed group hides are not among them."""
        self.text_boxes: list[str] = []

    def add_row(self, row: int, cells: Mapping[int, str]) -> None:
        """`cells` has the `cell_text` of each column that is not empty."""
        if cells:
            self._workbook.count(sum(map(len, cells.values())) + max(cells))
            self._rows[row] = _BETWEEN_CELLS.join([cells.get(column, "") for column in range(max(cells) + 1)])
            self._columns.update(cells)

    def hide_columns(self, columns: range) -> None:
        start, stop = (min(max(0, end), MOST_COLUMNS) for end in (columns.start, columns.stop))
        self._hidden_columns[start:stop] = b"\1" * (stop - start)

    def link(self, rows: range, columns: range, address: str) -> None:
        rows = range(rows.start, min(rows.stop, next(reversed(self._rows), 0) + 1))
        self._workbook.count(len(rows) * len(columns) * len(address))
        for row in rows:
            self._links[row].update(dict.fromkeys(columns, address))

    def add_checkbox(self, row: int, column: int, label: str, *, checked: bool) -> None:
        boxes = self._additions[row]
        boxes[column] = cell_text(f"{boxes.get(column, '')} [{'x' if checked else ' '}] {label}")
        self._workbook.count(len(boxes[column]))
        self._rows.setdefault(row, "")
        self._columns.add(column)

    def merge_down(self, rows: range, column: int) -> None:
        """Repeat a merged cell in each of its rows, so that every row can be read alone."""
        self._merges.append((rows.start, rows.stop, column))

    def blocks(self) -> list[str]:
        """The table, a line that names what is hidden, and the text boxes."""
        columns = [column for column in sorted(self._columns) if not self._hidden_columns[column]]
        self._workbook.count(len(self._rows) * len(columns))
        lines = [f"| {' | '.join(cells)} |" for cells in self._shown_rows(columns)] if columns else []
        if lines:
            lines.insert(1, "|" + " --- |" * len(columns))
        return ["\n".join(lines), self._hidden_line(self._columns.difference(columns)), *self.text_boxes]

    def _shown_rows(self, columns: list[int]) -> Iterator[list[str]]:
        merges: defaultdict[int, dict[int, int]] = defaultdict(dict)
        for start, stop, column in self._merges:
            merges[start][column] = stop
        repeating: dict[int, tuple[int, str]] = {}  # column -> (the row at which it ends, its text)
        previous = None
        for row in sorted(self._rows):
            cells = self._cells(row, columns[-1] + 1)
            for column, (stop, text) in list(repeating.items()):
                if row >= stop:
                    del repeating[column]
                elif not cells[column]:
                    self._workbook.count(len(text))
                    cells[column] = text
            for column, stop in merges.get(row, {}).items():
                if column <= columns[-1] and 0 < len(cells[column]) <= _LONGEST_REPEAT:
                    repeating[column] = (stop, cells[column])
            if row not in self.hidden_rows:
                if previous is not None and row > previous + 1:
                    yield [""] * len(columns)  # one for any gap, which may part two tables
                yield [cells[column] for column in columns]
            if previous is not None or row not in self.hidden_rows:
                previous = row

    def _cells(self, row: int, width: int) -> list[str]:
        cells = self._rows[row].split(_BETWEEN_CELLS)
        cells += [""] * (width - len(cells))
        for column, address in self._links.get(row, {}).items():
            if column < width and cells[column]:
                cells[column] = linked(cells[column], address)
        for column, addition in self._additions.get(row, {}).items():
            if column < width:
                cells[column] = f"{cells[column]} {addition}".strip()
        return cells

    def _hidden_line(self, columns: set[int]) -> str:
        rows = self.hidden_rows.intersection(self._rows)
        named = [
            *([f"rows {_ranges(rows, lambda row: str(row + 1))}"] if rows else []),
            *([f"columns {_ranges(columns, column_name)}"] if columns else []),
        ]
        self._workbook.has_hidden_cells |= bool(named)
        return f"[Hidden, left out: {'; '.join(named)}]" if named else ""


def cell_text(text: str) -> str:
    """`text` as it can stand in a table's cell."""
    if text.isalnum():
        return text
    return " ".join(write_scripts(text).replace(_BETWEEN_CELLS, "").split()).replace("|", "\\|")


def linked(text: str, address: str) -> str:
    address = re.sub(r"[\s|()<>]", lambda found: quote(found[0]), address)
    return text if text == address else f"[{text}]({address})"


def with_formula_link(text: str, formula: str) -> str:
    """A cell's text, as a link if its formula is a `HYPERLINK` to a fixed address."""
    found = _HYPERLINK_FORMULA.match(formula)
    return linked(text, found[1]) if found and not found[1].startswith("#") else text


def with_sign(shown: str, value: str) -> str:
    """A formatted number, with a minus if its format shows that it is negative only by a colour."""
    is_unsigned = value.startswith("-") and not _NEGATIVE_SIGN.search(shown) and _NONZERO_DIGIT.search(shown)
    return f"-{shown}" if is_unsigned else shown


def column_name(column: int) -> str:
    """`A` for 0, `AA` for 26."""
    rest, letter = divmod(column, 26)
    return (column_name(rest - 1) if rest else "") + chr(ord("A") + letter)


def _ranges(numbers: Iterable[int], name: Callable[[int], str]) -> str:
    runs = [
        [number for _, number in run]
        for _, run in groupby(enumerate(sorted(numbers)), lambda at: at[1] - at[0])
    ]
    names = [name(run[0]) if len(run) == 1 else f"{name(run[0])}-{name(run[-1])}" for run in runs]
    return ", ".join(names[:_MOST_RANGES_NAMED]) + (" and more" if len(names) > _MOST_RANGES_NAMED else "")
