"""The zip archive that holds a document's parts, read within limits."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Literal, NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from search_failover_local.documents import Refused

_MOST_UNPACKED_BYTES = 300_000_000
# A part that is held whole, as a tree, takes about ten times its size.
_MOST_WHOLE_BYTES = 100_000_000
_MOST_TAGS = 4_000_000
_PROLOG_BYTES = 4096
_OFFICE_PREFIX = re.compile(rb"""(xmlns:(?:w(?!sdl)\w{0,9}|[apv]\d{0,4}|mc?|o|r))=["']([\w:/.-]+)["']""")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, LookupError, OSError)


class BrokenPart(Exception):
    """A part of the document is missing, or is not well-formed."""


class Relationship(NamedTuple):
    kind: str
    """The last word of its type, such as `header` or `hyperlink`."""
    target: str
    """A part's name, or an external address."""


class Package:
    """An Office, OpenDocument or EPUB file. Every read counts towards one limit on unpacked bytes."""

    def __init__(self, content: bytes) -> None:
        with _reading():
            self._archive = zipfile.ZipFile(io.BytesIO(content))
        # Office ignores the case of names, and some writers use backslashes.
        self._entries = {_key(entry.filename): entry for entry in self._archive.infolist()}
        self._unpacked = 0

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._entries

    def read(self, name: str) -> bytes:
        with _reading():
            entry = self._entry(name, _MOST_WHOLE_BYTES)
            with self._archive.open(entry) as part:
                return part.read(entry.file_size)

    def tree(self, name: str) -> Element:
        xml = self.read(name)
        if xml.count(b"<") > _MOST_TAGS:
            raise _too_large()
        _refuse_entities(xml)
        with _reading():
            root = ElementTree.fromstring(xml)
        # `Requires="wps"` names a namespace by its prefix, and the parser forgets prefixes.
        if b"Requires=" in xml:
            for prefix, address in _OFFICE_PREFIX.findall(xml):
                root.set(prefix.decode(), address.decode())
        return root

    def optional_tree(self, name: str) -> Element:
        """The part's root, or an empty element if there is no such part."""
        return self.tree(name) if name in self else Element("missing")

    def stream(self, name: str, *events: Literal["start", "end"]) -> Iterator[tuple[str, Element]]:
        """The part's elements as they are parsed. The caller clears each one that it has done with."""
        with _reading(), self._archive.open(self._entry(name, _MOST_UNPACKED_BYTES)) as part:
            buffered = io.BufferedReader(part)  # type: ignore[type-var]
            _refuse_entities(buffered.peek(_PROLOG_BYTES))
            yield from ElementTree.iterparse(buffered, events or ("end",))

    def relationships(self, name: str) -> dict[str, Relationship]:
        """What an Office part refers to, by id."""
        folder, file = posixpath.split(name)
        found = {}
        for link in self.optional_tree(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = link.get("Target", "")
            if link.get("TargetMode") != "External":
                target = resolve(target, name)
            found[link.get("Id", "")] = Relationship(link.get("Type", "").rpartition("/")[2], target)
        return found

    def main_part(self) -> str:
        """The name of an Office file's document, workbook or presentation."""
        parts = targets(self.relationships(""), "officeDocument")
        usual = ("word/document.xml", "xl/workbook.xml", "xl/workbook.bin", "ppt/presentation.xml")
        return next((name for name in (*parts, *usual) if name in self), "")

    def repacked(self, changed: Mapping[str, Element]) -> bytes:
        """The file with some parts replaced. Pictures are not converted, so they are left empty."""
        trees = {_key(name): root for name, root in changed.items()}
        with _reading(), zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for key, entry in self._entries.items():
                content = b""
                if key in trees:
                    content = ElementTree.tostring(trees[key], "unicode").encode(errors="replace")
                elif key.endswith((".xml", ".rels", "mimetype")):
                    content = self.read(key)
                archive.writestr(entry.filename, content)
        return packed.getvalue()

    def _entry(self, name: str, most_bytes: int) -> zipfile.ZipInfo:
        entry = self._entries[_key(name)]
        self._unpacked += entry.file_size
        if entry.file_size > most_bytes or self._unpacked > _MOST_UNPACKED_BYTES:
            raise _too_large()
        return entry


def resolve(target: str, source: str) -> str:
    """The name of the part that `target` means when it is written in the part `source`."""
    path = posixpath.join("/", posixpath.dirname(source), target.partition("#")[0])
    return posixpath.normpath(path).lstrip("/")


def targets(relationships: Mapping[str, Relationship], *kinds: str) -> list[str]:
    return [target for kind, target in relationships.values() if kind in kinds]


def related(element: Element, relationships: Mapping[str, Relationship]) -> str:
    """The target of the element's `r:id`, or an empty string."""
    for name, value in element.items():
        if name.endswith("relationships}id") and value in relationships:
            return relationships[value].target
    return ""


def namespace(element: Element) -> str:
    """The `{...}` prefix of the element's tag. Office's strict and transitional formats differ in it."""
    return element.tag[: element.tag.rfind("}") + 1]


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def whole_number(text: str | None, default: int = 0) -> int:
    """An attribute's value as a number, or `default` if it is missing or is no number."""
    try:
        return int((text or "")[:12])
    except ValueError:
        return default


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()


def _refuse_entities(xml: bytes) -> None:
    if b"<!ENTITY" in xml:  # which could multiply the text
        raise BrokenPart


def _too_large() -> Refused:
    return Refused("the document unpacks to too much")


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (*_ZIP_ERRORS, ElementTree.ParseError):
        raise BrokenPart from None
