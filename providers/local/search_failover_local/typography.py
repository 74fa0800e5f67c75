"""How every reader writes raised text, lowered text and the characters of symbol fonts."""

import re

_SUM = re.compile(r"\w ?[-+\u2212/] ?\w")
_UNKNOWN_SYMBOL = "\ufffd"
# Windows and Office store a symbol font's byte at this offset, in the private use area.
_PRIVATE_BYTES = 0xF000
_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?", 0x20)),
    **dict(enumerate("≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x40)),
    **dict(enumerate("‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼", 0x60)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵", 0xA0)),
    **dict(enumerate("ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓", 0xC0)),
    **dict(enumerate("◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪", 0xE0)),
    **dict(enumerate("⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭", 0xF1)),
}
# Of the picture fonts, only the signs that documents use for meaning: ticks, boxes, bullets and arrows.
_FONTS = {
    "symbol": _SYMBOL,
    "symbolmt": _SYMBOL,
    "wingdings": {
        **dict(zip(b"(*JKLlnopqruvx", "☎✉☺😐☹●■☐☐☐☐◆❖☒", strict=True)),
        **dict(zip(b"\x9f\xa1\xa7\xa8\xab\xd8\xfb\xfc\xfd\xfe", "•○▪☐★➢✗✓☒☑", strict=True)),
        **dict(zip(b"\xdf\xe0\xe1\xe2\xe7\xe8\xe9\xea\xef\xf0\xf1\xf2\xf3", "←→↑↓←→↑↓⇦⇨⇧⇩⇔", strict=True)),
    },
    "wingdings 2": dict(zip(b"*OPQRST\xa3", "☐✗✓☒☑☒☒☐", strict=True)),
    "wingdings 3": dict(zip(b"pqtu", "▲▼◀▶", strict=True)),
    "webdings": dict(zip(b"acr", "✓☐✕", strict=True)),
}


def raised(text: str, after: str = "") -> str:
    """A superscript: `^6`, or `^(n+1)` where it would not be clear how far it reaches into `after`."""
    return _after_sign("^", text, after)


def lowered(text: str, before: str, after: str = "") -> str:
    """A subscript that follows `before`. It stays plain, as in `H2O`, unless that would change its meaning.

    The exceptions are a digit beside a digit (`1011_2`) and a sum (`x_(i+1)`).
    """
    joins_a_number = _digits_meet(before, text) or _digits_meet(text, after)
    return _after_sign("_", text, after) if joins_a_number or _SUM.search(text) else text


def _digits_meet(left: str, right: str) -> bool:
    return left[-1:].isdigit() and right[:1].isdigit()


def _after_sign(sign: str, text: str, after: str) -> str:
    words = text.strip()
    if not words:
        return text
    needs_brackets = _SUM.search(words) or _digits_meet(text, after)
    return text.replace(words, f"{sign}({words})" if needs_brackets else sign + words)


def is_symbol_font(font: str) -> bool:
    """Whether the font named draws signs in place of letters, as Symbol draws µ for `m`."""
    return _family(font) in _FONTS


def in_font(text: str, font: str) -> str:
    """The characters that `text` shows in `font`. A symbol with no known equivalent becomes U+FFFD."""
    signs = _FONTS.get(_family(font))
    if signs is None:
        return text
    return "".join(_sign(character, signs) for character in text)


def _sign(character: str, signs: dict[int, str]) -> str:
    code = ord(character)
    if _PRIVATE_BYTES <= code <= _PRIVATE_BYTES + 0xFF:
        code -= _PRIVATE_BYTES
    elif code > 0xFF or character.isspace():
        return character
    return " " if code == 0x20 else signs.get(code, _UNKNOWN_SYMBOL)


def _family(font: str) -> str:
    return font.partition(",")[0].strip(" \"'").lower()
