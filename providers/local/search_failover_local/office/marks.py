"""Marks that carry what the converter would drop through it, as characters of the text.

They are Unicode's noncharacters, which are set aside for a program's own use.
"""

import re
from typing import Literal, NamedTuple

from search_failover_local.typography import in_font, lowered, raised

Script = Literal["raised", "lowered"] | None
SLIDE = "\ufdd4"
PAGE_NUMBER = "\ufdd5"
_BRACKETS = {"raised": "\ufdd0\ufdd1", "lowered": "\ufdd2\ufdd3"}
_SCRIPT = re.compile("\ufdd0([^\ufdd0-\ufdd3\n]*+)\ufdd1|\ufdd2([^\ufdd0-\ufdd3\n]*+)\ufdd3")
_EMPHASISED = re.compile(r"(?<!\*)(\*{1,3})([\ufdd0\ufdd2][^\ufdd0-\ufdd3\n]*+[\ufdd1\ufdd3])\1")
_ANY_MARK = re.compile("[\ufdd0-\ufdd5]")
_PAGE_FIELD = re.compile(r"\s*(PAGE|NUMPAGES|SECTIONPAGES)\b", re.IGNORECASE)
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL\s+(\d{1,5})\b(?:[^"]*\\f\s*"([^"]*)")?', re.IGNORECASE)
_SURROGATES = range(0xD800, 0xE000)


class Format(NamedTuple):
    """The character formatting that changes what a run of text says."""

    script: Script = None
    font: str = ""
    hidden: bool = False

    def apply(self, text: str) -> str:
        """The characters that a reader sees, between marks if they are raised or lowered."""
        return "" if self.hidden else marked(in_font(text, self.font), self.script)


def marked(text: str, script: Script) -> str:
    return text.join(_BRACKETS[script]) if script and text else text


def script_at(height: float, threshold: float = 0) -> Script:
    """What a height above the baseline amounts to. One within `threshold` of it only aligns the text."""
    return "raised" if height > threshold else "lowered" if height < -threshold else None


def write_scripts(text: str) -> str:
    """Replace the marks around raised and lowered text by its plain spelling, and drop any other mark."""
    if not _ANY_MARK.search(text):
        return text
    # An editor may split one exponent over several runs, such as an italic letter and a plain digit.
    text = _EMPHASISED.sub(r"\2", text)
    for brackets in _BRACKETS.values():
        text = text.replace(brackets[::-1], "")

    def spelled(found: re.Match[str]) -> str:
        before, after = text[max(0, found.start() - 1) : found.start()], text[found.end() : found.end() + 1]
        return lowered(found[2], before, after) if found[1] is None else raised(found[1], after)

    return _ANY_MARK.sub("", _SCRIPT.sub(spelled, text))


def is_page_field(instruction: str) -> bool:
    """Whether a Word field, in a .docx or an RTF file, shows the number of a page or of all pages."""
    return bool(_PAGE_FIELD.match(instruction))


def field_symbol(instruction: str) -> str:
    """The character that a Word field such as `SYMBOL 109 \\f "Symbol"` shows. Word stores none for it."""
    found = _SYMBOL_FIELD.match(instruction)
    return symbol(int(found[1]), found[2] or "") if found else ""


def symbol(code: int, font: str) -> str:
    """The character that `font` draws for `code`."""
    return in_font(chr(code), font) if 0x20 <= code < 0xFFFE and code not in _SURROGATES else ""
