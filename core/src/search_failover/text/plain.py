"""Turns foreign text into text that is only text."""

import html
import re

_CONTROL = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)
_SCRIPT = re.compile(r"<(script|style)\b[^<>]*>[^<]*</\1\s*>", re.IGNORECASE)
# Only real HTML names count, so that `List<String>` and `a < b` survive.
_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|ins|kbd|mark|s|small|span|strong|sub|sup|time|u|wbr"
_BLOCK = (
    "article|blockquote|body|br|button|center|dd|div|dl|dt|figure|footer|form|h[1-6]|head|header|hr|html|iframe"
    "|img|input|li|link|main|meta|nav|ol|p|pre|script|section|style|svg|table|tbody|td|th|thead|title|tr|ul|video"
)
_TAG = re.compile(rf"</?(?:({_INLINE})|{_BLOCK})(?:\s[^<>]*=[^<>]*|\s*/?)>", re.IGNORECASE)
# Without its semicolon, `&copy` is more likely part of a URL.
_ENTITY = re.compile(r"&#?\w{1,32};")


def without_controls(text: str) -> str:
    """Without terminal escapes, direction overrides or lone surrogates; tabs and line feeds stay."""
    return text if text.replace("\n", "").isprintable() else _CONTROL.sub("", text)


def plain(text: str) -> str:
    """One line, without tags, entities or control characters."""
    if "<" in text:
        text = _TAG.sub(lambda tag: "" if tag[1] else " ", _SCRIPT.sub(" ", text))
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(without_controls(" ".join(text.split())).split())


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, ending in an ellipsis if cut, and between words if one ends nearby."""
    if len(text) <= limit:
        return text
    if limit < 2:
        return ""
    space = text.rfind(" ", limit * 4 // 5, limit)
    return text[: space if space > 0 else limit - 1] + "…"
