"""Which kind of document a response is, and its conversion: a pure function of bytes, type and address."""

import re
from typing import Literal

from search_failover_local.documents import Converted, Download, Moved, Refused

Kind = Literal["html", "fragment", "pdf", "text"]
SNIFF_BYTES = 1024
HTML_FRAGMENT = "text/html; fragment"
"""The media type of HTML that is all content. No server's type keeps its parameters, so none can claim it."""

# `video/mp2t` is what many servers call a TypeScript file.
_BINARY_TYPE = re.compile(r"image/(?!svg)|audio/|video/(?!mp2t)|font/|application/(zip|gzip|x-tar|wasm)$")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_VAGUE_TYPES = ("", "application/octet-stream", "application/pdf", "application/xml", "text/xml")
_HTML_START = re.compile(rb"<(!doctype html|html|head|body)[\s>]", re.IGNORECASE)
_JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*"')
_MARKDOWN_TITLE = re.compile(r"\s*(?:---\r?\n(?:(?!---).*\n)*?title:|# )(.+)")


def kind_of(media_type: str, charset: str | None, head: bytes) -> Kind:
    """Judge by the first bytes where they are plain, since servers mislabel. Refuses binary content."""
    if media_type == HTML_FRAGMENT:
        return "fragment"
    head = head[:SNIFF_BYTES]
    if head.lstrip().startswith(b"%PDF-") or (media_type == "application/pdf" and b"%PDF-" in head):
        return "pdf"
    wide = head.startswith(_UTF16_MARKS) or (charset or "").startswith("utf-16")
    # A tenth of compressed data is control bytes; text has at most a stray one.
    if _BINARY_TYPE.match(media_type) or (not wide and len(_CONTROL_BYTE.findall(head)) > 2 + len(head) / 40):
        raise Refused(f"binary content ({media_type[:60] or 'of no declared type'}) cannot be read as text")
    if media_type in _HTML_TYPES:
        return "text" if _JSON_START.match(head) else "html"
    return "html" if media_type in _VAGUE_TYPES and _HTML_START.search(head) else "text"


def needs_own_process(download: Download) -> bool:
    """Whether reading even a small file of this kind may take any time, or crash its reader."""
    return kind_of(download.media_type, download.charset, download.content) == "pdf"


def convert(download: Download) -> Converted | Moved:
    """The document as Markdown, or `Unreadable`. Each library is imported when first needed."""
    match kind_of(download.media_type, download.charset, download.content):
        case "html":
            from search_failover_local.html import read_html

            return read_html(download)
        case "fragment":
            from search_failover_local.html import read_fragment

            return read_fragment(download)
        case "pdf":
            from search_failover_local.pdf import read_pdf

            return read_pdf(download)
        case "text":
            return _read_text(download)


def _read_text(download: Download) -> Converted:
    """Markdown, JSON, source code and the like pass through as written."""
    from search_failover_local.html.dom import decode

    text = decode(download.content, download.charset)
    # The gateway deletes control characters, which would join the lines that these end.
    for line_end in ("\r\n", "\r", "\f"):
        text = text.replace(line_end, "\n")
    title = _MARKDOWN_TITLE.match(text[:4000]) if download.media_type.endswith("markdown") else None
    return Converted(text, title[1].strip(" \"'") if title else None)
