"""Reads an OpenDocument spreadsheet (.ods), a row at a time."""

import re
from xml.etree.ElementTree import Element

from search_failover_local.documents import Converted
from search_failover_local.office.marks import Format
from search_failover_local.office.opendocument import (
    DRAW,
    FORM,
    OFFICE,
    STYLE,
    TABLE,
    TEXT,
    Styles,
    page_margins,
    plain_text,
    shared_styles,
)
from search_failover_local.office.package import Package, whole_number
from search_failover_local.office.sheets import (
    MOST_COLUMNS,
    Sheet,
    Workbook,
    cell_text,
    with_formula_link,
    with_sign,
)

_SHEET, _ROW, _COLUMN = f"{TABLE}table", f"{TABLE}table-row", f"{TABLE}table-column"
_GROUPS = (f"{TABLE}table-row-group", f"{TABLE}table-column-group")
_STYLE_SECTIONS = (f"{OFFICE}automatic-styles", f"{OFFICE}font-face-decls")
_CHECKBOX, _SHAPES = f"{FORM}checkbox", f"{TABLE}shapes"
_WATCHED = frozenset((_SHEET, _ROW, _COLUMN, _CHECKBOX, _SHAPES, *_GROUPS, *_STYLE_SECTIONS))
_VALUES = [f"{OFFICE}{kind}value" for kind in ("", "date-", "time-", "boolean-", "string-")]
_FORMULA_PREFIX = re.compile(r"(?:\w+:)?=?")
_REFERENCE = re.compile(r'"[^"]*+"|\[([^\[\]]*+)\]')


def read_ods(package: Package) -> Converted:
    shared = shared_styles(package)
    reader = _Reader(Styles(shared))
    for event, element in package.stream("content.xml", "start", "end"):
        if element.tag in _WATCHED:
            (reader.start if event == "start" else reader.end)(element)
    workbook = reader.workbook
    workbook.has_comments = reader.styles.saw_comments
    # Calc gives every sheet a header with the sheet's name, which the text already has.
    for name in shared.iter(f"{TEXT}sheet-name"):
        name.text = ""
    workbook.headers, workbook.footers = page_margins(shared, reader.page_styles)
    return workbook.converted()


class _Reader:
    def __init__(self, styles: Styles) -> None:
        self.styles = styles
        self.workbook = Workbook()
        self.page_styles: set[str | None] = set()
        self._sheet: Sheet | None = None
        """None in a hidden sheet."""
        self._tables = self._groups = self._row = self._column = 0
        self._checkboxes: dict[str | None, Element] = {}

    def start(self, element: Element) -> None:
        if element.tag in _GROUPS:
            self._groups += 1
        elif element.tag == _SHEET:
            self._tables += 1
            if self._tables == 1:
                self._start_sheet(element)

    def end(self, element: Element) -> None:
        if element.tag in _STYLE_SECTIONS:
            self.styles.add(element)
            self.page_styles.update(style.get(f"{STYLE}master-page-name") for style in element)
        elif element.tag in _GROUPS:
            self._groups -= 1
        elif element.tag == _CHECKBOX:
            self._checkboxes |= {value: element for name, value in element.items() if name.endswith("}id")}
        elif element.tag == _SHEET:
            self._tables -= 1
            if self._sheet and not self._tables:
                self.workbook.add(self._sheet)
        elif self._tables == 1:  # a table inside a cell is read as that cell's text
            if self._sheet:
                self._read_part(element, self._sheet)
            element.clear()

    def _start_sheet(self, element: Element) -> None:
        name = element.get(f"{TABLE}name", "")
        properties = self.styles.properties("table", element.get(f"{TABLE}style-name", ""))
        self._row = self._column = 0
        if properties.get(f"{TABLE}display") == "false":
            self._sheet = None
            self.workbook.add_hidden(name)
        else:
            self._sheet = Sheet(name, self.workbook)

    def _read_part(self, element: Element, sheet: Sheet) -> None:
        is_hidden = element.get(f"{TABLE}visibility") == "collapse" and not self._groups
        if element.tag == _COLUMN:
            columns = _repeated(element, "columns", self._column)
            self._column = columns.stop
            if is_hidden:
                sheet.hide_columns(columns)
        elif element.tag == _ROW:
            rows = _repeated(element, "rows", self._row)
            cells = self._cells(element, sheet)
            self._row = rows.stop
            if cells and len(rows) > 1:
                self.workbook.count(len(rows) * len("|  |\n"))  # which refuses a huge repeat at once
            for row in rows if cells else ():
                sheet.add_row(row, cells)
                if is_hidden:
                    sheet.hidden_rows.add(row)
        else:
            self._read_shapes(list(element), sheet)

    def _cells(self, row: Element, sheet: Sheet) -> dict[int, str]:
        cells: dict[int, str] = {}
        column = 0
        for cell in row:
            columns = _repeated(cell, "columns", column)
            column = columns.stop
            if columns.start >= MOST_COLUMNS:
                break
            if cell.tag == f"{TABLE}table-cell" and (text := self._text(cell, sheet, columns.start)):
                cells |= dict.fromkeys(range(columns.start, min(column, MOST_COLUMNS)), text)
                if span := whole_number(cell.get(f"{TABLE}number-rows-spanned")):
                    sheet.merge_down(range(self._row, self._row + span), columns.start)
        return cells

    def _text(self, cell: Element, sheet: Sheet, column: int) -> str:
        style = cell.get(f"{TABLE}style-name")
        format_ = self.styles.format_of("table-cell", style, Format()) if style else Format()
        text = ""
        for child in cell:
            if child.tag == f"{DRAW}control":
                if (box := self._checkboxes.get(child.get(f"{DRAW}control"))) is not None:
                    checked = box.get(f"{FORM}current-state") == "checked"
                    sheet.add_checkbox(self._row, column, box.get(f"{FORM}label", ""), checked=checked)
            elif child.tag.startswith(DRAW):
                self._read_shapes([child], sheet)
            else:
                self.styles.rewrite(child, format_)
                text += plain_text(child)
        # A file that no spreadsheet program wrote may store a value without its text.
        text = cell_text(text if text else next(filter(None, map(cell.get, _VALUES)), ""))
        if formula := cell.get(f"{TABLE}formula"):
            formula = _REFERENCE.sub(_plain_reference, _FORMULA_PREFIX.sub("", formula, count=1))
            if not text and cell.find(f"{TEXT}p") is None and cell.get(f"{OFFICE}string-value") is None:
                self.workbook.has_bare_formulas = True
                return cell_text(f"={formula}")
            text = with_formula_link(text, formula)
        return with_sign(text, cell.get(f"{OFFICE}value", ""))

    def _read_shapes(self, shapes: list[Element], sheet: Sheet) -> None:
        for shape in shapes:
            self.styles.rewrite(shape)
            sheet.text_boxes.append(cell_text(plain_text(shape)))


def _repeated(element: Element, what: str, start: int) -> range:
    repeats = element.get(f"{TABLE}number-{what}-repeated")
    return range(start, start + (max(1, whole_number(repeats)) if repeats else 1))


def _plain_reference(found: re.Match[str]) -> str:
    """`[.B2:.B3]` as `B2:B3`, which is how the program shows it."""
    return found[0] if found[1] is None else found[1].lstrip(".").replace(":.", ":")
