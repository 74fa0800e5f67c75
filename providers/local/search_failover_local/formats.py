"""Which kind of document a response is, and its conversion: a pure function of bytes, type and address."""

import gzip
import io
import re
import zlib
from contextlib import suppress
from typing import Literal

from search_failover_local import decode_text
from search_failover_local.documents import Converted, Download, Moved, Refused, Unreadable

Kind = Literal["html", "fragment", "pdf", "picture", "office", "gzip", "notebook", "feed", "text"]
SNIFF_BYTES = 1024
HTML_FRAGMENT = "text/html; fragment"
"""The media type of HTML that is all content. No server's type keeps its parameters, so none can claim it."""

_MOST_UNPACKED_BYTES = 50_000_000  # the most that a sitemap may hold
_SVG_NOTE = 'This is the source of an SVG drawing. To see it, fetch it with format: "image".'
_HEAVY = ("pdf", "picture", "office", "gzip")
_PICTURE_START = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", re.DOTALL)
_GZIP = b"\x1f\x8b\x08"
_CONTAINERS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")  # zip, OLE, RTF
# `video/mp2t` is what many servers call a TypeScript file.
_BINARY_TYPE = re.compile(r"image/(?!svg)|audio/|video/(?!mp2t)|font/|application/(x-tar|wasm)$")
_DOCUMENT_TYPE = re.compile(r"word|excel|powerpoint|document|book|epub|djvu|xps|visio|iwork|hwp|apple\.[pkn]")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_VAGUE_TYPES = ("", "application/octet-stream", "application/pdf", "application/xml", "text/xml")
_HTML_START = re.compile(rb"<(!doctype html|html|head|body)[\s>]", re.IGNORECASE)
_JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*"')
_NOTEBOOK_START = re.compile(rb'\s*\{\s*"(cells|metadata|nbformat\w*)"')
_FEED_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|<[?!][^>]*>)*+<(rss|feed|rdf:RDF)[\s>]")
_MARKDOWN_TITLE = re.compile(r"\s*(?:---\r?\n(?:(?!---).*\n)*?title:|# )(.+)")


def kind_of(media_type: str, charset: str | None, head: bytes) -> Kind:
    """Judge by the first bytes where they are plain, since servers mislabel. Refuses other binary content."""
    if media_type == HTML_FRAGMENT:
        return "fragment"
    head = head[:SNIFF_BYTES]
    if head.lstrip().startswith(b"%PDF-") or (media_type == "application/pdf" and b"%PDF-" in head):
        return "pdf"
    # Until its first bytes come, any picture may turn out to be of a kind that is read.
    if _PICTURE_START.match(head) or (not head and media_type.startswith("image/")):
        return "picture"
    if head.startswith(_CONTAINERS):
        return "office"
    if head.startswith(_GZIP):
        _refuse_packed_binary(head)
        return "gzip"
    wide = head.startswith(_UTF16_MARKS) or (charset or "").startswith("utf-16")
    # A tenth of compressed data is control bytes; text has at most a stray one.
    if _BINARY_TYPE.match(media_type) or (not wide and len(_CONTROL_BYTE.findall(head)) > 2 + len(head) / 40):
        raise _not_text(media_type)
    if _NOTEBOOK_START.match(head):
        return "notebook"
    if _FEED_START.match(head):
        return "feed"
    if media_type in _HTML_TYPES:
        return "text" if _JSON_START.match(head) else "html"
    return "html" if media_type in _VAGUE_TYPES and _HTML_START.search(head) else "text"


def needs_own_process(download: Download) -> bool:
    """Whether reading even a small file of this kind may take any time, or crash its reader."""
    return kind_of(download.media_type, download.charset, download.content) in _HEAVY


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
            from search_failover_local.pdf import picture_of_page, read_pdf

            return picture_of_page(download) if download.as_image else read_pdf(download)
        case "picture":
            from search_failover_local.pictures import read_picture

            return read_picture(download)
        case "office":
            from search_failover_local.office import read_office

            if document := read_office(download):
                return document
            raise _not_text(download.media_type)
        case "gzip":
            return convert(_unpacked(download))
        case "notebook":
            from search_failover_local.notebooks import read_notebook

            written = _read_text(download)
            return read_notebook(written.markdown, download.url) or written
        case "feed":
            from search_failover_local.feeds import read_feed

            return read_feed(download) or _read_text(download)
        case "text":
            return _read_text(download)


def _not_text(media_type: str) -> Unreadable:
    """Another engine may know a document's format, but none makes text of media, programs or archives."""
    if _DOCUMENT_TYPE.search(media_type):
        return Unreadable(f"this document ({media_type[:80]}) is damaged, or of a kind that is not supported")
    if media_type.startswith("image/"):
        return Refused(f"this binary content ({media_type[:60]}) is not a PNG, JPEG, WebP or GIF picture")
    return Refused(f"binary content ({media_type[:60] or 'of no declared type'}) cannot be read as text")


def _refuse_packed_binary(head: bytes) -> None:
    """The start of a `.tar.gz` is enough to tell that the rest is not worth downloading."""
    with suppress(zlib.error):
        inner = zlib.decompressobj(wbits=31).decompress(head, SNIFF_BYTES)
        if not inner.startswith(_GZIP):
            kind_of("", None, inner)


def _unpacked(download: Download) -> Download:
    try:
        with gzip.open(io.BytesIO(download.content)) as file:
            content = file.read(_MOST_UNPACKED_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise Unreadable("the gzip file is damaged") from None
    if len(content) > _MOST_UNPACKED_BYTES:
        raise Refused(f"the file unpacks to over {_MOST_UNPACKED_BYTES // 1_000_000} MB")
    if content.startswith(_GZIP):
        raise Refused("the file is packed more than once")
    media_type = "" if "zip" in download.media_type else download.media_type
    return download._replace(content=content, media_type=media_type)


def _read_text(download: Download) -> Converted:
    """Markdown, JSON, source code and the like pass through as written."""
    text = decode_text(download.content, download.charset).replace("\f", "\n")
    title = _MARKDOWN_TITLE.match(text[:4000]) if download.media_type.endswith("markdown") else None
    notes = [_SVG_NOTE] if download.media_type == "image/svg+xml" else []
    if "\ufffd" in text and "\ufffd".encode() not in download.content:
        notes.append("Some bytes are not valid in the file's encoding, and are shown as \ufffd.")
    return Converted(text, title[1].strip(" \"'") if title else None, notes=tuple(notes))
