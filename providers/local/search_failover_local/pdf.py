"""The text of a PDF. PDFium is not thread-safe, so the engine runs this only in a process of its own."""

import pypdfium2  # type: ignore[import-untyped]

from search_failover_local.documents import Converted, Download, Refused, Unreadable

_MOST_CHARS = 20_000_000
_HYPHEN_AT_LINE_END = "\ufffe"


def read_pdf(download: Download) -> Converted:
    try:
        with pypdfium2.PdfDocument(download.content) as document:
            title = document.get_metadata_value("Title")
            pages = _texts(document)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise Refused("the PDF needs a password") from None
        raise Unreadable("the PDF is damaged") from None
    if not any(pages):
        raise Unreadable("the PDF has no text; it may be a scan")
    return Converted("\n\n".join(filter(None, pages)), title.strip() or None)


def _texts(document: pypdfium2.PdfDocument) -> list[str]:
    texts = []
    size = 0
    for page in document:
        text = page.get_textpage().get_text_range()
        page.close()
        if (size := size + len(text)) > _MOST_CHARS:
            raise Refused(f"the PDF holds over {_MOST_CHARS:,} characters")
        texts.append("\n".join(text.splitlines()).replace(_HYPHEN_AT_LINE_END, "").strip())
    return texts
