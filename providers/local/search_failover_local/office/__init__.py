"""Reads Word, Excel, PowerPoint, OpenDocument, EPUB and RTF files.

The anydoc library converts text documents and slides. It drops raised text, symbols, headers and more, so
each format's module first rewrites those as plain text. Workbooks are streamed here instead, because the
library takes kilobytes for each cell, and a book's chapters go through the HTML reader.
"""

import anydoc

from search_failover_local.documents import Converted, Download, Unreadable
from search_failover_local.office.conversion import Prepared, convert, refuse_if_long
from search_failover_local.office.package import BrokenPart, Package

_RAISED = "raised digits may be joined to their number (10^6 as 106)"
_SYMBOLS = "symbols may be missing or wrong (50 µg as 50 mg)"
_WORKBOOK_FAULTS = (
    "filtered, grouped or hidden rows, hidden sheets and links may be missing, a negative number that is "
    f"only coloured has no minus, {_RAISED}, and {_SYMBOLS}"
)
_LEGACY_NOTES = {
    "doc": f"This is an old Word file (.doc), so {_RAISED}, {_SYMBOLS}, headers and footers are missing, "
    "and hidden text may be included.",
    "ppt": f"This is an old PowerPoint file (.ppt), so slides are not marked, {_RAISED}, and {_SYMBOLS}.",
    "xlsx": f"This is a binary Excel file, so {_WORKBOOK_FAULTS}.",
}
_DAMAGED_NOTE = (
    f"The file is damaged, so parts may be missing, {_RAISED}, {_SYMBOLS}, and hidden text may be included."
)


def read_office(download: Download) -> Converted | None:
    """The document as Markdown. None for a container that holds no document of a known format."""
    content = download.content
    kind = anydoc.format_from_bytes(content)
    if kind is None or kind == "pdf":
        return None
    try:
        document = _read(content, kind)
    except BrokenPart:
        # The library is more forgiving of bad XML than Python's parser.
        document = convert(Prepared(content), kind)._replace(notes=(_DAMAGED_NOTE,))
    if not document.markdown:
        raise Unreadable("the document has no text; it may be a scan")
    refuse_if_long(len(document.markdown))
    return document


def _read(content: bytes, kind: anydoc.Format) -> Converted:
    if kind == "rtf":
        from search_failover_local.office.rtf import prepare_rtf

        return convert(prepare_rtf(content), kind)
    if content.startswith(b"PK"):
        package = Package(content)
        if not (kind == "xlsx" and package.main_part().endswith(".bin")):
            return _read_package(package, kind)
    return convert(Prepared(content), kind)._replace(notes=(_LEGACY_NOTES.get(kind, _DAMAGED_NOTE),))


def _read_package(package: Package, kind: anydoc.Format) -> Converted:
    from search_failover_local.office import docx, epub, ods, opendocument, pptx, xlsx

    match kind:
        case "docx":
            return convert(docx.prepare_docx(package), kind)
        case "pptx":
            return convert(pptx.prepare_pptx(package), kind)
        case "xlsx":
            return xlsx.read_xlsx(package)
        case "ods":
            return ods.read_ods(package)
        case "epub":
            return epub.read_epub(package)
        case _:
            return convert(opendocument.prepare_opendocument(package), kind)
