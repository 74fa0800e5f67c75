"""Prepares an RTF file for the converter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from search_failover_local.office.conversion import COMMENTS_NOTE, Prepared
from search_failover_local.office.marks import (
    PAGE_NUMBER,
    Format,
    Script,
    field_symbol,
    is_page_field,
    marked,
    script_at,
)
from search_failover_local.office.package import whole_number
from search_failover_local.typography import is_symbol_font

_NAMED = {
    "_": "\u2011",
    "~": "\xa0",
    "-": "",
    "endash": "–",
    "emdash": "—",
    "bullet": "•",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
}
_ESCAPE = r"\\'[0-9a-fA-F]{2}|\\u-?\d{1,6} ?|\\[-\\{}~_]|\\(?:e[nm]dash|bullet|[lr](?:dbl)?quote)(?![a-z]) ?"
_TOKEN = re.compile(
    rf"(?P<text>(?:[^\\{{}}]++|{_ESCAPE})++)|\\(?P<word>[a-zA-Z]+)(?P<number>-?\d+)? ?|\\.|.", re.DOTALL
)
_CHARACTER = re.compile(rf"{_ESCAPE}|[^\r\n]")
_FONT = re.compile(r"\\f(\d{1,9})((?:\\[a-z]+-?\d* ?|\s|\{[^{}]*\})++)([^\\{};]*+)")
_CHARSET = re.compile(r"\\fcharset(\d+)")
_CODE_PAGES = {
    128: 932,
    129: 949,
    134: 936,
    136: 950,
    161: 1253,
    162: 1254,
    163: 1258,
    177: 1255,
    178: 1256,
    186: 1257,
    204: 1251,
    222: 874,
    238: 1250,
}
_NOT_TEXT = ("fonttbl", "colortbl", "stylesheet", "info", "pict", "listtext", "pntext")
_TEXT_THOUGH_OPTIONAL = ("footnote", "shpinst", "shptxt", "do", "dptxbxtext")
_MARGIN = re.compile("(header|footer)[lrf]?")
_SPACES = ("par", "line", "tab", "cell", "ptablnone", "pmartabqc", "pmartabqr")
_SCRIPTS: dict[str, Script] = {"super": "raised", "sub": "lowered", "nosupersub": None}
_ALIGNING_HALF_POINTS = 2
_USUAL_SHIFT_HALF_POINTS = 6


@dataclass(slots=True)
class _Group:
    """What is in force between a pair of braces."""

    script: Script = None
    font: int | None = None
    hidden: bool = False
    fallback_length: int = 1
    """How many characters follow each `\\u`, for readers that do not know it."""
    is_text: bool = True
    is_optional: bool = False
    margin: list[str] | None = None
    """Collects the text of a header or footer."""
    instruction: list[str] = field(default_factory=list)
    """That of the enclosing field."""
    in_instruction: bool = False


def prepare_rtf(content: bytes) -> Prepared:
    rewriter = _Rewriter(content.decode("latin-1"))
    rewritten = "".join(rewriter.tokens()).encode("latin-1")
    headers, footers = (list(map("".join, rewriter.margins[kind])) for kind in ("header", "footer"))
    return Prepared(rewritten, headers, footers, [COMMENTS_NOTE] if b"\\annotation" in content else [])


class _Rewriter:
    """Copies an RTF file token by token, changing only the text whose format changes what it says."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._group = _Group()
        self._outer: list[_Group] = []
        self._code_page = 1252
        self._fonts: dict[int | None, tuple[str, int | None]] = {}
        """The name and code page of each font, by its number."""
        self._margins_shown = {"f": "\\titlepg" in source, "l": "\\facingp" in source}
        self.margins: dict[str, list[list[str]]] = {"header": [], "footer": []}

    def tokens(self) -> Iterator[str]:
        position = fonts_start = 0
        while token := _TOKEN.match(self._source, position):
            position = token.end()
            if token["text"]:
                yield self._text(token[0])
            elif token["word"] == "bin":
                position += max(0, whole_number(token["number"]))
                yield self._source[token.start() : position]
            elif token["word"]:
                if token["word"] == "fonttbl" and not fonts_start:
                    fonts_start, fonts_depth = position, len(self._outer)
                yield token[0] + self._control(token["word"], token["number"])
            else:
                if token[0] == "}" and fonts_start > 0 and len(self._outer) == fonts_depth:
                    self._read_fonts(self._source[fonts_start:position])
                    fonts_start = -1
                self._punctuation(token[0])
                yield token[0]

    def _punctuation(self, token: str) -> None:
        if token == "{":
            self._outer.append(self._group)
            self._group = replace(self._group)
        elif token == "}" and self._outer:
            self._group = self._outer.pop()
        elif token == "\\*":
            self._group.is_optional = True

    def _read_fonts(self, table: str) -> None:
        for number, settings, name in _FONT.findall(table):
            charset = _CHARSET.search(settings)
            self._fonts[int(number)] = (name, _CODE_PAGES.get(whole_number(charset and charset[1])))

    def _control(self, word: str, number: str | None) -> str:
        """Follow a control word. Returns any text to add after it."""
        group = self._group
        if group.is_optional:
            group.is_optional, group.is_text = False, word in _TEXT_THOUGH_OPTIONAL
        self._set_format(word, number)
        if word in _NOT_TEXT:
            group.is_text = False
        elif word == "shptxt":
            group.is_text = True
        elif word == "sp":  # a shape's property
            group.is_text = False
        elif margin := _MARGIN.fullmatch(word):
            group.margin = []
            if self._margins_shown.get(word[6:], True):
                self.margins[margin[1]].append(group.margin)
        elif word in ("field", "fldinst", "fldrslt"):
            return self._field(word)
        elif group.margin is not None and (word in _SPACES or word == "chpgn"):
            group.margin.append(PAGE_NUMBER if word == "chpgn" else " ")
        return ""

    def _set_format(self, word: str, number: str | None) -> None:
        group = self._group
        match word:
            case "plain" | "footnote":
                group.script, group.font, group.hidden = None, None, False
            case "super" | "sub" | "nosupersub":
                group.script = None if number == "0" else _SCRIPTS[word]
            case "up" | "dn":
                shift = whole_number(number, _USUAL_SHIFT_HALF_POINTS)
                if abs(shift) > _ALIGNING_HALF_POINTS or not shift:
                    group.script = script_at(shift if word == "up" else -shift)
            case "f":
                group.font = whole_number(number)
            case "v":
                group.hidden = number != "0"
            case "uc":
                group.fallback_length = whole_number(number)
            case "ansicpg":
                self._code_page = whole_number(number)

    def _field(self, word: str) -> str:
        group = self._group
        if word == "field":
            group.instruction = []
        elif word == "fldinst":
            group.in_instruction, group.is_text = True, False
        else:
            instruction = "".join(group.instruction)
            group.instruction.clear()
            is_page_number = group.margin is not None and is_page_field(instruction)
            if shown := PAGE_NUMBER if is_page_number else field_symbol(instruction):
                written = self._write(Format(group.script, hidden=group.hidden).apply(shown))
                group.hidden = True  # the stored result, if there is one
                return written
        return ""

    def _text(self, token: str) -> str:
        group = self._group
        if group.in_instruction:
            group.instruction.append(self._decoded(token))
        if not group.is_text or not token.strip("\r\n"):
            return token
        font = self._fonts.get(group.font, ("", None))[0]
        if group.hidden or group.margin is not None or is_symbol_font(font):
            return self._write(Format(group.script, font, group.hidden).apply(self._decoded(token)))
        if "\\_" in token:
            token = _CHARACTER.sub(lambda one: _escaped("\u2011") if one[0] == "\\_" else one[0], token)
        if group.script:
            start, end = marked(" ", group.script).split(" ")
            return _escaped(start) + token + _escaped(end)
        return token

    def _write(self, text: str) -> str:
        if self._group.margin is not None:
            self._group.margin.append(text)
        return _escaped(text)

    def _decoded(self, token: str) -> str:
        font, code_page = self._fonts.get(self._group.font, ("", None))
        codec = "latin-1" if is_symbol_font(font) else f"cp{code_page or self._code_page}"
        parts: list[str] = []
        pending = bytearray()
        to_skip = 0
        for character in _CHARACTER.findall(token):
            name = character[1:].strip()
            if to_skip:
                to_skip -= 1
            elif len(character) == 1 or name in ("\\", "{", "}"):
                pending.append(ord(character[-1]))
            elif name[0] == "'":
                pending.append(int(name[1:], 16))
            else:
                parts += [
                    _in_codec(pending, codec),
                    _NAMED[name] if name in _NAMED else chr(int(name[1:]) % 65536),
                ]
                pending.clear()
                to_skip = 0 if name in _NAMED else max(0, self._group.fallback_length)
        text = "".join([*parts, _in_codec(pending, codec)])
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins surrogate pairs


def _in_codec(content: bytearray, codec: str) -> str:
    try:
        return content.decode(codec, "replace")
    except LookupError:
        return content.decode("cp1252", "replace")


def _escaped(text: str) -> str:
    units = text.encode("utf-16-be")
    codes = (int.from_bytes(units[at : at + 2], signed=True) for at in range(0, len(units), 2))
    return "{\\uc0" + "".join(f"\\u{code}" for code in codes) + " }"
