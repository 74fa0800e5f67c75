"""Empties the runs that a Word file marks as hidden, which the converter would pass on unmarked."""

import io
import re
import zipfile
import zlib

from search_failover_local.documents import Refused, Unreadable

_MOST_XML_BYTES = 200_000_000
# Only a run with no other inside it, so that the search stays linear.
_RUN = re.compile(rb"<((?:\w+:)?)r(?:\s[^<>]*+)?>(?:[^<]++|<(?!/?(?:\w+:)?r[\s>]))*+</\1r>")
_HIDING = re.compile(rb"""<(?:\w+:)?vanish(?:\s+(?:\w+:)?val=["'](?:1|true|on)["'])?\s*/?>""")
_TEXT = re.compile(rb"(<(?:\w+:)?t(?:\s[^<>]*+)?>)[^<]*+")


def without_hidden_text(docx: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(docx)) as archive:
            markup = [it for it in archive.infolist() if it.filename.endswith((".xml", ".rels"))]
            if sum(it.file_size for it in markup) > _MOST_XML_BYTES:
                raise Refused("the document unpacks to too much")
            # Pictures are not converted, so they need not be unpacked.
            parts = dict.fromkeys(archive.namelist(), b"")
            for entry in markup:
                with archive.open(entry) as part:
                    parts[entry.filename] = part.read(entry.file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
        raise Unreadable("the document is damaged") from None
    shown = {name: _RUN.sub(_shown, xml) if b"vanish" in xml else xml for name, xml in parts.items()}
    if shown == parts:
        return docx
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, xml in shown.items():
            archive.writestr(name, xml)
    return packed.getvalue()


def _shown(run: re.Match[bytes]) -> bytes:
    # What follows `rPrChange` is the formatting from before a tracked change.
    return _TEXT.sub(rb"\1", run[0]) if _HIDING.search(run[0].partition(b"rPrChange")[0]) else run[0]
