"""Edits JSON with comments in place: whatever an edit does not touch stays as the user wrote it.

A path is a sequence of object keys and array indexes. Text that is not JSONC, or a path that does not fit it,
raises `ValueError`.
"""

import json
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from search_failover.hosting import blank_comments
from search_failover_hosts.writing import write_atomically

JsonPath = Sequence[str | int]

_BLOCK_COMMENT = r"(?>/\*.*?\*/)"
_GAP = re.compile(rf"(?:[\s\ufeff]+|//[^\r\n]*|{_BLOCK_COMMENT})*+", re.DOTALL)
_REST_OF_LINE = re.compile(rf"(?:[ \t]|{_BLOCK_COMMENT})*+(?://[^\r\n]*)?(?=[\r\n])", re.DOTALL)
_NEWLINE = re.compile(r"\r\n?|\n")
_INDENT = re.compile(r"[ \t]*")
_decode_at = json.JSONDecoder().raw_decode


def read_text(file: Path, *, strict: bool = False) -> str:
    """The file's text with its line endings as they are; empty if there is no file.

    Unless `strict`, bytes that are not Unicode, as in a comment saved in GBK, reach `write_text` unchanged.
    """
    data = file.read_bytes() if file.exists() else b""
    return data.decode(json.detect_encoding(data), "strict" if strict else "surrogateescape")


def write_text(file: Path, text: str) -> None:
    """Replace the file's text, keeping its encoding, its permissions and any link to it."""
    encoding = "utf-8"
    if file.exists():
        # Opening for update refuses a read-only file, which the rename that follows would not.
        with file.open("r+b") as old:
            encoding = json.detect_encoding(old.read(4))
    write_atomically(file, text.encode(encoding, "surrogateescape"))


def loads(text: str) -> Any:
    """The value of the text; an empty object if it holds only comments or nothing."""
    plain = blank_comments(text)
    try:
        return json.loads(plain) if plain.strip() else {}
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def newline_of(text: str) -> str:
    found = _NEWLINE.search(text)
    return found.group() if found else "\n"


def set_value(text: str, path: JsonPath, value: object) -> str:
    """Set the value at `path`, creating absent or null parents. An index equal to the length appends."""
    if _skip(text, 0) == len(text):
        newline = newline_of(text)
        opening = text + newline if text.strip() and text[-1] not in "\r\n" else text
        text = opening + "{}" + newline
    document = _Document(text)
    container, item, missing = document.walk(path)
    for step in reversed(missing[1:]):
        if isinstance(step, int) and step != 0:
            raise ValueError(f"{_spell(path)} is past the end of its list")
        value = {step: value} if isinstance(step, str) else [value]
    if item:
        return document.replace(container, item, value)
    if isinstance(missing[0], int) and missing[0] != len(container.items):
        raise ValueError(f"{_spell(path)} is past the end of its list")
    return document.append(container, missing[0], value)


def remove_value(text: str, path: JsonPath) -> str:
    """Remove the value at `path`, if there is one. Comments around it stay."""
    while _skip(text, 0) < len(text):
        document = _Document(text)
        container, item, steps = document.walk(path)
        if not item or len(steps) > 1:
            break
        text = document.remove(container, item)
        if isinstance(item.key, int):  # A key may be repeated; an index may not.
            break
    return text


def reorder(text: str, path: JsonPath, order: Sequence[int]) -> str:
    """Arrange the array at `path` so that item `order[n]` comes nth. Comments move with their items."""
    document = _Document(text)
    _, item, _ = document.walk(path)
    if not item or text[item.value_start] != "[":
        raise ValueError(f"{_spell(path)} is not a list")
    array = document.container(item.value_start)
    if sorted(order) != list(range(len(array.items))):
        raise ValueError(f"the new order must name each item of {_spell(path)} once")
    return document.reorder(array, order)


def set_list(text: str, key: str, items: Sequence[Any], identity: Callable[[Any], Hashable]) -> str:
    """Make the list under `key` hold `items`. An item that stays keeps its comments and its layout."""
    if not (old := loads(text).get(key)):
        return set_value(text, [key], list(items))
    wanted = {identity(item): item for item in items}
    for index, item in reversed(list(enumerate(old))):
        new = wanted.get(identity(item))
        if new is None:
            text = remove_value(text, [key, index])
        elif isinstance(item, dict) and isinstance(new, dict):
            for name, value in new.items():
                text = set_value(text, [key, index, name], value)
            for name in item.keys() - new.keys():
                text = remove_value(text, [key, index, name])
        else:
            text = set_value(text, [key, index], new)
    present = [identity(item) for item in old if identity(item) in wanted]
    for name in [name for name in wanted if name not in present]:
        text = set_value(text, [key, len(present)], wanted[name])
        present.append(name)
    return reorder(text, [key], list(map(present.index, wanted)))


@dataclass(frozen=True, slots=True)
class _Item:
    """Where an array's item, or an object's key and value, stand in the text."""

    key: str | int
    start: int
    value_start: int
    end: int
    comma: int | None

    @property
    def after(self) -> int:
        return self.end if self.comma is None else self.comma + 1


@dataclass(frozen=True, slots=True)
class _Container:
    open: int
    close: int
    items: list[_Item]


class _Document:
    def __init__(self, text: str) -> None:
        loads(text)
        self.text = text
        self.plain = blank_comments(text)
        self.newline = newline_of(text)
        first_indent = re.search(r"[\r\n]([ \t]+)\S", self.plain[_skip(text, 0) :])
        self.indent_step = first_indent.group(1) if first_indent else "  "

    def container(self, open_at: int) -> _Container:
        text, items = self.text, list[_Item]()
        position = _skip(text, open_at + 1)
        while text[position] not in "]}":
            start, key = position, len(items)
            if text[open_at] == "{":
                key, position = _decode_at(self.plain, position)
                position = _skip(text, _skip(text, position) + 1)
            end = _decode_at(self.plain, position)[1]
            following = _skip(text, end)
            comma = following if text[following] == "," else None
            items.append(_Item(key, start, position, end, comma))
            position = following if comma is None else _skip(text, comma + 1)
        return _Container(open_at, position, items)

    def walk(self, path: JsonPath) -> tuple[_Container, _Item | None, JsonPath]:
        """The deepest container on the path, its item on the path if any, and the steps from there on."""
        position = _skip(self.text, 0)
        for depth, step in enumerate(path):
            bracket, kind = ("{", "an object") if isinstance(step, str) else ("[", "a list")
            if self.text[position] != bracket:
                raise ValueError(f"{_spell(path[:depth])} is not {kind}")
            container = self.container(position)
            item = next((item for item in reversed(container.items) if item.key == step), None)
            if not item or depth == len(path) - 1 or self.text.startswith("null", item.value_start):
                return container, item, path[depth:]
            position = item.value_start
        raise ValueError("the path is empty")

    def replace(self, container: _Container, item: _Item, value: object) -> str:
        old = self.plain[item.value_start : item.end]
        if json.dumps(json.loads(old)) == json.dumps(value):
            return self.text
        spread = self._is_spread(container) and (bool(_NEWLINE.search(old)) or old[0] not in "[{")
        rendered = self._render(value, self._indent_at(item.start) if spread else None)
        return self.text[: item.value_start] + rendered + self.text[item.end :]

    def append(self, container: _Container, key: str | int, value: object) -> str:
        text = self.text
        label = f"{self._render(key, None)}: " if isinstance(key, str) else ""
        if not container.items:
            outer = self._indent_at(container.open)
            indent = outer + self.indent_step
            inside = text[container.open + 1 : container.close].rstrip()
            entry = self.newline + indent + label + self._render(value, indent) + self.newline + outer
            return text[: container.open + 1] + inside + entry + text[container.close :]
        last = container.items[-1]
        comma_before, comma_after = (",", "") if last.comma is None else ("", ",")
        if self._is_spread(container):
            indent, position = self._indent_at(last.start), _line_end(text, last.after)
            one_a_line = isinstance(key, int) and not _NEWLINE.search(text, last.start, last.end)
            entry = self.newline + indent + label + self._render(value, None if one_a_line else indent)
        else:
            position, entry = last.after, " " + label + self._render(value, None)
        between = text[last.after : position]
        return text[: last.after] + comma_before + between + entry + comma_after + text[position:]

    def remove(self, container: _Container, item: _Item) -> str:
        text = self.text
        previous = container.items[-2] if len(container.items) > 1 else None
        before = text[container.open + 1 : item.start]
        if item.comma is None and previous:
            # The new last item loses its comma.
            before = text[container.open + 1 : previous.after - 1] + text[previous.after : item.start]
        after = text[item.end : item.comma or item.end].lstrip() + text[item.after : container.close]
        own_line = re.search(r"(?:\r\n?|\n)[ \t]*\Z", before)
        if own_line and _NEWLINE.match(after.lstrip(" \t")):
            before, after = before[: own_line.start()], after.lstrip(" \t")
        elif own_line or item is container.items[0]:
            after = after.lstrip(" \t")
        else:
            before = before.rstrip(" \t")
        inside = before + after
        return text[: container.open + 1] + (inside if inside.strip() else "") + text[container.close :]

    def reorder(self, array: _Container, order: Sequence[int]) -> str:
        text = self.text
        first = position = _line_end(text, array.open + 1)
        spaces, bodies, remarks = [], [], []
        for item in array.items:
            lead = text[position : item.start]
            spaces.append(lead[: len(lead) - len(lead.lstrip())])
            bodies.append(lead.lstrip() + text[item.start : item.comma or item.end])
            position = _line_end(text, item.after)
            remarks.append(text[item.after : position])
        result = text[:first]
        for place, (item, moved) in enumerate(zip(array.items, order, strict=True)):
            result += spaces[place] + bodies[moved] + ("" if item.comma is None else ",") + remarks[moved]
            following = spaces[place + 1] if place + 1 < len(spaces) else text[position:]
            if "//" in remarks[moved] and not _NEWLINE.match(following):
                result += self.newline
        return result + text[position:]

    def _is_spread(self, container: _Container) -> bool:
        """Whether the container gives its items lines of their own."""
        return bool(_NEWLINE.search(self.plain, container.open, container.items[0].start))

    def _indent_at(self, position: int) -> str:
        line_start = max(self.text.rfind(ending, 0, position) for ending in "\r\n") + 1
        return self.text[line_start : _end_of(_INDENT, self.text, line_start)]

    def _render(self, value: object, indent: str | None) -> str:
        """On one line if `indent` is None, else spread over lines that begin with it."""
        step = None if indent is None else self.indent_step
        rendered = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=step)
        return rendered.replace("\n", self.newline + (indent or ""))


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _skip(text: str, position: int) -> int:
    """The next position that is neither space nor comment."""
    return _end_of(_GAP, text, position)


def _line_end(text: str, position: int) -> int:
    """The end of the line if only comments are left on it, else `position`."""
    return _end_of(_REST_OF_LINE, text, position)


def _spell(path: JsonPath) -> str:
    steps = "".join(f".{step}" if isinstance(step, str) else f"[{step}]" for step in path)
    return steps.lstrip(".") or "the top level"
