"""Reads an Excel workbook (.xlsx), a row at a time."""

import html
import re
from collections.abc import Mapping
from functools import lru_cache
from xml.etree.ElementTree import Element

from search_failover_local.documents import Converted
from search_failover_local.office.marks import PAGE_NUMBER, Format, Script, write_scripts
from search_failover_local.office.number_formats import Number, NumberFormats, general
from search_failover_local.office.package import (
    Package,
    Relationship,
    local_name,
    namespace,
    related,
    targets,
    whole_number,
)
from search_failover_local.office.pptx import rewrite_runs, text_of
from search_failover_local.office.sheets import (
    MOST_COLUMNS,
    Sheet,
    Workbook,
    cell_text,
    column_name,
    with_formula_link,
)
from search_failover_local.typography import in_font, is_symbol_font

_ON = ("1", "true")
_SCRIPTS: dict[str, Script] = {"superscript": "raised", "subscript": "lowered"}
_NUMBERS_AT_ONCE = 10_000
_LONGEST_FORMULA = 8192  # as in Excel
_AREA = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7})(?::\$?([A-Z]{1,3})\$?(\d{1,7}))?")
_REFERENCE = re.compile(r""""[^"]*+"|'[^']*+'|(?<![\w.])(\$?)([A-Z]{1,3})(\$?)(\d{1,7})(?![\w(!])""")
_ESCAPED_CHARACTER = re.compile(r"_x((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})_")
_MARGIN_CODE = re.compile(r'&(?:"[^"]*+"|K[0-9A-F+-]{6}|\d+|.)', re.DOTALL)
_MARGIN_TEXTS = {"&&": "&", "&P": PAGE_NUMBER, "&N": PAGE_NUMBER, "&L": " ", "&C": " ", "&R": " "}
_CHECKBOX = re.compile(r"""ObjectType=["']Checkbox["']""")
_TOP_LEFT = re.compile(r"Anchor>\s*(\d{1,4}),\s*\d+,\s*(\d{1,7})")
_TAG = re.compile(r"<[^<>]*+>")


def read_xlsx(package: Package) -> Converted:
    name = package.main_part()
    root, links = package.tree(name), package.relationships(name)
    shared = _Shared(package, root, links)
    workbook = Workbook()
    for entry in root.iterfind("{*}sheets/{*}sheet"):
        if entry.get("state", "visible") != "visible":
            workbook.add_hidden(entry.get("name", ""))
            continue
        part = related(entry, links)
        reader = _SheetReader(Sheet(entry.get("name", ""), workbook), workbook, shared)
        reader.read(package, part)
        workbook.add(reader.sheet)
    return workbook.converted()


class _Shared:
    """What the sheets of a workbook share: its strings, formats and settings."""

    def __init__(self, package: Package, root: Element, links: Mapping[str, Relationship]) -> None:
        def is_on(path: str, setting: str) -> bool:
            return any(element.get(setting) in _ON for element in root.iterfind(path))

        self.x = namespace(root)
        styles = package.optional_tree(next(iter(targets(links, "styles")), "xl/styles.xml"))
        self.formats = NumberFormats(styles, dates_from_1904=is_on("{*}workbookPr", "date1904"))
        fonts = [_value(font, "name") for font in styles.iterfind("{*}fonts/{*}font")]
        symbolic = {str(number): font for number, font in enumerate(fonts) if is_symbol_font(font)}
        self.symbol_fonts = {
            str(number): symbolic[font]
            for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
            if (font := style.get("fontId", "")) in symbolic
        }
        """The font of each cell style that has a symbol font."""
        # Writers that cannot calculate store 0 for every formula, and ask Excel to calculate on opening.
        self.zero_is_no_result = is_on("{*}calcPr", "fullCalcOnLoad")
        self.strings: list[str] = []
        part = next(iter(targets(links, "sharedStrings")), "xl/sharedStrings.xml")
        for _, element in package.stream(part) if part in package else ():
            if element.tag == f"{self.x}si":
                self.strings.append(self.string(element))
                element.clear()

    def string(self, element: Element) -> str:
        """The text of a shared or inline string, without its phonetic guides."""
        text = element.findtext(f"{self.x}t", "")
        for run in element.findall(f"{self.x}r"):
            format_ = Format(_SCRIPTS.get(_value(run, "rPr/{*}vertAlign")), _value(run, "rPr/{*}rFont"))
            text += format_.apply(run.findtext(f"{self.x}t", ""))
        if "_x" in text:
            text = _ESCAPED_CHARACTER.sub(lambda found: chr(int(found[1], 16)), text)
        return cell_text(text)


class _SheetReader:
    def __init__(self, sheet: Sheet, workbook: Workbook, shared: _Shared) -> None:
        self.sheet = sheet
        self._workbook = workbook
        self._shared = shared
        self._row = -1
        self._is_filtered = False
        self._shared_formulas: dict[str | None, tuple[str, int, int]] = {}
        # Rows wait here until enough of their numbers have gathered to be formatted together.
        self._waiting_rows: list[tuple[int, dict[int, str]]] = []
        self._waiting_numbers: list[tuple[dict[int, str], int, Number]] = []
        self._waiting_cells = 0

    def read(self, package: Package, part: str) -> None:
        links = package.relationships(part)
        x = self._shared.x
        row_tag, inside_a_row = f"{x}row", {f"{x}{tag}" for tag in ("c", "v", "f", "is", "t")}
        for _, element in package.stream(part):
            if element.tag == row_tag:
                self._read_row(element)
                element.clear()
            elif element.tag not in inside_a_row:
                self._read_setting(element, links)
        self._flush()
        if self._is_filtered:
            self.sheet.hidden_rows.clear()
        self._workbook.has_comments |= bool(targets(links, "comments", "threadedComment"))
        for kind, target in links.values():
            if kind == "drawing" and target in package:
                self._read_text_boxes(package.tree(target))
            elif kind == "vmlDrawing" and target in package:
                self._read_checkboxes(package.read(target).decode(errors="replace"))

    def _read_row(self, element: Element) -> None:
        self._row = whole_number(element.get("r"), self._row + 2) - 1
        if element.get("hidden") in _ON and not whole_number(element.get("outlineLevel")):
            self.sheet.hidden_rows.add(self._row)
        cells: dict[int, str] = {}
        column = -1
        for cell in element:
            letters = cell.get("r", "").rstrip("0123456789")
            column = _column(letters[:4]) if letters else column + 1
            if len(cell) and 0 <= column < MOST_COLUMNS and (text := self._cell(cell, cells, column)):
                cells[column] = text
        self._waiting_rows.append((self._row, cells))
        self._waiting_cells += 1 + len(cells)
        if self._waiting_cells >= _NUMBERS_AT_ONCE:
            self._flush()

    def _cell(self, cell: Element, cells: dict[int, str], column: int) -> str:
        """The cell's text. A number that has a format is replaced in `cells` at the next flush."""
        x, kind = self._shared.x, cell.get("t", "n")
        value, formula = cell.findtext(f"{x}v"), cell.find(f"{x}f")
        if formula is not None:
            if formula.text and formula.get("t") == "shared":
                self._shared_formulas[formula.get("si")] = (formula.text, self._row, column)
            if self._has_no_result(cell, value) and (source := self._formula(formula, column)):
                self._workbook.has_bare_formulas = True
                return cell_text(f"={source}")
        if kind == "n":
            if value and (format_id := self._shared.formats.by_style.get(cell.get("s", "0"))):
                self._waiting_numbers.append((cells, column, (format_id, value)))
            return general(value or "")
        text = self._text(cell, kind, value or "")
        if font := self._shared.symbol_fonts.get(cell.get("s", "")):
            text = cell_text(in_font(text, font))
        return text if formula is None else with_formula_link(text, formula.text or "")

    def _has_no_result(self, cell: Element, value: str | None) -> bool:
        if cell.get("t") == "inlineStr":
            return False
        if not value:  # a formula may give an empty string
            return value is None or cell.get("t") != "str" or self._shared.zero_is_no_result
        return value == "0" and self._shared.zero_is_no_result

    def _text(self, cell: Element, kind: str, value: str) -> str:
        strings = self._shared.strings
        if kind == "s":
            index = whole_number(value, -1)
            return strings[index] if 0 <= index < len(strings) else ""
        if kind == "inlineStr":
            return "".join(map(self._shared.string, cell.findall(f"{self._shared.x}is")))
        if kind == "b" and value:
            return "TRUE" if value in _ON else "FALSE"
        return cell_text(value)

    def _formula(self, formula: Element, column: int) -> str:
        """The formula's source. One that was filled down or across is stored only in its first cell."""
        if formula.text or formula.get("si") not in self._shared_formulas:
            return formula.text or ""
        source, first_row, first_column = self._shared_formulas[formula.get("si")]

        def moved(found: re.Match[str]) -> str:
            fixed_column, letters, fixed_row, digits = found.groups()
            if letters is None:  # text in quotation marks
                return found[0]
            across = 0 if fixed_column else column - first_column
            down = 0 if fixed_row else self._row - first_row
            name = column_name(max(0, _column(letters) + across))
            return f"{fixed_column}{name}{fixed_row}{int(digits) + down}"

        return _REFERENCE.sub(moved, source[:_LONGEST_FORMULA])

    def _flush(self) -> None:
        shown = self._shared.formats.show({number for _, _, number in self._waiting_numbers})
        for cells, column, number in self._waiting_numbers:
            cells[column] = shown[number]
        for row, cells in self._waiting_rows:
            self.sheet.add_row(row, cells)
        self._waiting_rows, self._waiting_numbers, self._waiting_cells = [], [], 0

    def _read_setting(self, element: Element, links: Mapping[str, Relationship]) -> None:
        match local_name(element):
            case "sheetData":
                self._flush()
            case "col" if element.get("hidden") in _ON and not whole_number(element.get("outlineLevel")):
                self.sheet.hide_columns(
                    range(whole_number(element.get("min")) - 1, whole_number(element.get("max")))
                )
            case "autoFilter" | "tablePart":
                self._is_filtered = True
            case "sheetPr":
                self._is_filtered |= element.get("filterMode") in _ON
            case "mergeCell":
                rows, columns = _area(element.get("ref", ""))
                if len(rows) > 1:
                    self.sheet.merge_down(rows, columns.start)
            case "hyperlink" if address := related(element, links):
                place = element.get("location")
                self.sheet.link(*_area(element.get("ref", "")), f"{address}#{place}" if place else address)
            case "oddHeader" | "firstHeader" | "evenHeader":
                self._workbook.headers.append(_margin_text(element))
            case "oddFooter" | "firstFooter" | "evenFooter":
                self._workbook.footers.append(_margin_text(element))

    def _read_text_boxes(self, drawing: Element) -> None:
        rewrite_runs(drawing)
        for shape in drawing.iterfind(".//{*}sp"):
            # A form's control has a hidden twin here.
            if not any(name.get("hidden") in _ON for name in shape.iterfind("{*}nvSpPr/{*}cNvPr")):
                self.sheet.text_boxes.append(write_scripts(text_of(shape)).strip())

    def _read_checkboxes(self, drawing: str) -> None:
        """Form controls are kept in VML, which Excel does not always write as well-formed XML."""
        for shape in drawing.split("<v:shape ")[1:]:
            if _CHECKBOX.search(shape) and (corner := _TOP_LEFT.search(shape)):
                label = html.unescape(_TAG.sub("", f"<{shape.partition('<x:ClientData')[0]}"))
                self.sheet.add_checkbox(int(corner[2]), int(corner[1]), label, checked="Checked>1<" in shape)


@lru_cache(maxsize=MOST_COLUMNS)
def _column(letters: str) -> int:
    number = 0
    for letter in letters.upper().strip("$"):
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def _area(reference: str) -> tuple[range, range]:
    """The rows and the columns of a reference such as `B2` or `B2:C9`."""
    if not (found := _AREA.fullmatch(reference)):
        return range(0), range(0)
    left, top, right, bottom = found.groups()
    return range(int(top) - 1, int(bottom or top)), range(_column(left), _column(right or left) + 1)


def _value(parent: Element, path: str) -> str:
    element = parent.find("{*}" + path)
    return "" if element is None else element.get("val", "")


def _margin_text(margin: Element) -> str:
    """A header or footer without its codes for fonts and fields."""
    return _MARGIN_CODE.sub(lambda code: _MARGIN_TEXTS.get(code[0], ""), margin.text or "")
