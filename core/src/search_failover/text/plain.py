"""Removes markup and control characters from untrusted text, and shortens it."""

import html
import re

_CONTROL = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)
_SCRIPT = re.compile(r"<(script|style)\b[^<>]*>[^<]*</\1\s*>", re.IGNORECASE)
_TAG = re.compile(r"<(?P<closing>/?)(?P<name>[a-zA-Z][a-zA-Z0-9]*+)(?P<rest>[\s/][^<>]*+)?>")
_ATTRIBUTE = re.compile(r"\s+[\w:-]+=[^=]")
_INLINE = {"a", "b", "code", "em", "font", "i", "mark", "s", "small", "span", "strong", "sub", "sup", "u"}
# Providers highlight with these, and then cut the snippet before the closing tag.
_EVEN_ALONE = {"b", "br", "em", "mark", "strong"}
# Without its semicolon, `&copy` is more likely part of a URL.
_ENTITY = re.compile(r"&#?\w{1,32};")


def without_controls(text: str) -> str:
    """The text without terminal escapes, direction overrides or lone surrogates."""
    return text if text.replace("\n", "").isprintable() else _CONTROL.sub("", text)


def plain(text: str) -> str:
    """The text on one line, without tags, entities or control characters."""
    if "<" in text:
        text = _without_tags(_SCRIPT.sub(" ", text))
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = text.replace("\n", " ")
    if not text.isprintable():
        text = without_controls(" ".join(text.split()))
    while "  " in text:
        text = text.replace("  ", " ")
    return text.strip()


def _without_tags(text: str) -> str:
    """Remove only what is clearly markup, so that `List<Link>` and "the <div> element" survive."""
    closed = {tag["name"].lower() for tag in _TAG.finditer(text) if tag["closing"]}

    def strip(tag: re.Match[str]) -> str:
        name, rest = tag["name"].lower(), tag["rest"] or ""
        if name in closed or tag["name"] in _EVEN_ALONE or _ATTRIBUTE.match(rest):
            return "" if name in _INLINE else " "
        return tag[0]

    return _TAG.sub(strip, text)


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, ending in an ellipsis if cut, and between words if one ends nearby."""
    if len(text) <= limit:
        return text
    if limit < 2:
        return ""
    space = text.rfind(" ", limit * 4 // 5, limit)
    return text[: space if space > 0 else limit - 1] + "…"
