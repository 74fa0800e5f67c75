"""Word, Excel, PowerPoint, OpenDocument, EPUB and RTF files."""

import re

import anydoc

from search_failover_local.documents import Converted, Download, Refused, Unreadable
from search_failover_local.word_hidden import without_hidden_text

_MOST_CHARS = 20_000_000
_HEADING = re.compile(r"# (.{1,300})$", re.MULTILINE)


def read_office(download: Download) -> Converted | None:
    """None for a container that holds no document of a known format."""
    if (known := anydoc.format_from_bytes(download.content)) in (None, "pdf"):
        return None
    content = without_hidden_text(download.content) if known == "docx" else download.content
    try:
        # The library's other setting would upload the file.
        markdown = anydoc.to_markdown_bytes(content, known, ocr="reject").strip()
    except anydoc.EncryptedError:
        raise Refused("the document needs a password") from None
    except anydoc.ResourceLimitError:
        raise Refused("the document unpacks to too much") from None
    except anydoc.ConvertError:
        raise Unreadable("the document is damaged, or of a kind that is not supported") from None
    if len(markdown) > _MOST_CHARS:
        raise Refused(f"the document holds over {_MOST_CHARS:,} characters")
    if not markdown:
        raise Unreadable("the document has no text; it may be a scan")
    heading = _HEADING.match(markdown)
    return Converted(markdown, heading[1] if heading else None)
