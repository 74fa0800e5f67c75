"""Converts a prepared file with anydoc, and adds its headers, footers and slide marks."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import anydoc

from search_failover_local.documents import Converted, Refused, Unreadable
from search_failover_local.office.marks import PAGE_NUMBER, SLIDE, write_scripts

COMMENTS_NOTE = "The file has comments, which are left out."
_MOST_CHARS = 20_000_000
_TITLE = re.compile(r"(?:# |\[Slide 1\]\n\n## )(.{1,300})$", re.MULTILINE)
_SLIDE_MARK = re.compile(rf"{SLIDE}(\d+)( hidden)?")
_SLIDE_LINE = re.compile(r"^\[Slide (\d+)\]", re.MULTILINE)
_PAGE_COUNTER = re.compile(rf"(?:\bpage ?)?{PAGE_NUMBER}(?: ?(?:of|/) ?{PAGE_NUMBER})?", re.IGNORECASE)
_SEPARATORS = " |·•–—"


class Prepared(NamedTuple):
    """A file that is ready for the converter, and what was taken from it to be written separately."""

    content: bytes
    headers: Sequence[str] = ()
    footers: Sequence[str] = ()
    notes: Sequence[str] = ()


def convert(prepared: Prepared, kind: anydoc.Format) -> Converted:
    body = to_markdown(prepared.content, kind)
    refuse_if_long(len(body))
    body, slides = _SLIDE_MARK.subn(_slide_line, body)
    has_text = bool(_SLIDE_LINE.sub("", body).strip())
    body = write_scripts(body) if has_text else ""
    title = _TITLE.match(body)
    # Headers and footers alone would make a scan look like a document that was read.
    markdown = body and with_margins(body, prepared.headers, prepared.footers)
    anchors = {
        f"{name}={line[1]}": line.start()
        for line in (_SLIDE_LINE.finditer(markdown) if slides else ())
        for name in ("slide", "page")
    }
    return Converted(markdown, title[1] if title else None, anchors=anchors, notes=tuple(prepared.notes))


def to_markdown(content: bytes, kind: anydoc.Format) -> str:
    try:
        # The library's other setting would upload the file.
        return anydoc.to_markdown_bytes(content, kind, ocr="reject").strip()
    except anydoc.EncryptedError:
        raise needs_password() from None
    except anydoc.ResourceLimitError:
        raise Refused("the document unpacks to too much") from None
    except anydoc.ConvertError:
        raise Unreadable("the document is damaged, or of a kind that is not supported") from None


def needs_password() -> Refused:
    return Refused("the document needs a password")


def refuse_if_long(characters: int) -> None:
    if characters > _MOST_CHARS:
        raise Refused(f"the document holds over {_MOST_CHARS:,} characters")


def slide_mark(number: int, *, hidden: bool) -> str:
    """The text to put before a slide, which becomes its `[Slide N]` line."""
    return f"{SLIDE}{number}{' hidden' if hidden else ''}"


def _slide_line(mark: re.Match[str]) -> str:
    return f"[Slide {mark[1]}]{' (hidden in the slide show)' if mark[2] else ''}"


def with_margins(body: str, headers: Iterable[str], footers: Iterable[str]) -> str:
    """`body` after each distinct header and before each distinct footer."""
    return "\n\n".join([*_margin_lines("Header", headers), body, *_margin_lines("Footer", footers)])


def _margin_lines(label: str, margins: Iterable[str]) -> list[str]:
    texts = (_PAGE_COUNTER.sub("", " ".join(margin.split())) for margin in margins)
    distinct = dict.fromkeys(" ".join(write_scripts(text).split()).strip(_SEPARATORS) for text in texts)
    return [f"[{label}] {text}" for text in distinct if any(map(str.isalnum, text))]
