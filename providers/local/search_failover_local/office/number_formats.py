"""Shows Excel's stored numbers as their cells do: as dates, money, percentages and so on.

anydoc knows Excel's format codes but has no call for them, so the numbers go to it as a small workbook.
"""

import io
import zipfile
from collections.abc import Collection
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape, quoteattr

from search_failover_local.office.conversion import to_markdown
from search_failover_local.office.package import BrokenPart, whole_number
from search_failover_local.office.sheets import with_sign

Number = tuple[int, str]
"""The id of a format, and a number as the file stores it."""
_SCHEMAS = "http://schemas.openxmlformats.org"
_SHEET = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONSHIPS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_LONGEST_CODE = 255  # as in Excel
_GENERAL_DIGITS = 15


class NumberFormats:
    """The number formats of one workbook."""

    def __init__(self, styles: Element, *, dates_from_1904: bool) -> None:
        self._dates_from_1904 = dates_from_1904
        self._codes = {
            whole_number(entry.get("numFmtId")): entry.get("formatCode", "")[:_LONGEST_CODE]
            for entry in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        ids = [whole_number(style.get("numFmtId")) for style in styles.iterfind("{*}cellXfs/{*}xf")]
        self.by_style = {str(style): id_ for style, id_ in enumerate(ids) if not self._is_general(id_)}
        """The format's id for each cell style that has one."""

    def show(self, numbers: Collection[Number]) -> dict[Number, str]:
        if not numbers:
            return {}
        # Without the table's first two lines and its last, which keep empty cells from being trimmed.
        lines = to_markdown(self._workbook(numbers), "xlsx").split("\n")[-1 - len(numbers) : -1]
        if len(lines) != len(numbers):
            raise BrokenPart
        texts = (line[1:-1].strip() for line in lines)
        return {number: with_sign(text, number[1]) for number, text in zip(numbers, texts, strict=True)}

    def _is_general(self, id_: int) -> bool:
        return self._codes[id_].lower() == "general" if id_ in self._codes else id_ == 0

    def _workbook(self, numbers: Collection[Number]) -> bytes:
        styles = {id_: style for style, id_ in enumerate(dict.fromkeys([0, *(id_ for id_, _ in numbers)]))}
        codes = "".join(
            f'<numFmt numFmtId="{id_}" formatCode={quoteattr(self._codes[id_])}/>'
            for id_ in styles
            if id_ in self._codes
        )
        formats = "".join(f'<xf numFmtId="{id_}"/>' for id_ in styles)
        edge = '<row><c t="inlineStr"><is><t>x</t></is></c></row>'
        rows = "".join(
            f'<row><c s="{styles[id_]}"><v>{escape(value)}</v></c></row>' for id_, value in numbers
        )
        parts = {
            "_rels/.rels": _relationships(officeDocument="xl/workbook.xml"),
            "xl/_rels/workbook.xml.rels": _relationships(worksheet="sheet.xml", styles="styles.xml"),
            "xl/workbook.xml": f'<workbook {_SHEET} xmlns:r="{_RELATIONSHIPS}">'
            f'<workbookPr date1904="{self._dates_from_1904:d}"/>'
            '<sheets><sheet name="a" r:id="worksheet"/></sheets></workbook>',
            "xl/styles.xml": f"<styleSheet {_SHEET}><numFmts>{codes}</numFmts>"
            f"<cellXfs>{formats}</cellXfs></styleSheet>",
            "xl/sheet.xml": f"<worksheet {_SHEET}><sheetData>{edge}{rows}{edge}</sheetData></worksheet>",
        }
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, xml in parts.items():
                archive.writestr(name, xml)
        return packed.getvalue()


def general(value: str) -> str:
    """A number that has no format, without the noise of binary fractions: 0.3, not 0.30000000000000004."""
    if value.isdecimal():
        return value
    try:
        return f"{float(value):.{_GENERAL_DIGITS}g}"
    except ValueError:
        return " ".join(value.replace("|", " ").split())


def _relationships(**targets: str) -> str:
    entries = "".join(
        f'<Relationship Id="{kind}" Type="{_RELATIONSHIPS}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{entries}</Relationships>'
