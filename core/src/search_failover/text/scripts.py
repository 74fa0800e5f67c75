"""What a query's characters show about its language."""

import re
from collections.abc import Callable
from functools import lru_cache

from search_failover.models.locales import Language

# Compiled on first use, since such ranges take milliseconds.
_KANA, _HANGUL, _HAN = "[\u3041-\u30fa]", "[\uac00-\ud7af]", "[\u3400-\u9fff]"
# Names of things are in Latin letters in any language, but these words make a sentence English.
_ENGLISH = re.compile(
    r"\b(?:what|how|why|who|when|where|does|is|are|the|of|in|to|for|from|means?|meaning|translat\w+|english)\b"
)


def _in_charset(codec: str, first: bytes, last: bytes) -> Callable[[str], bool]:
    return lambda character: first <= character.encode(codec, "ignore") <= last


# The everyday characters of each national standard.
_WRITES = {
    Language("zh"): _in_charset("gb2312", b"\xb0\xa1", b"\xf7\xfe"),
    Language("zh", traditional=True): _in_charset("big5", b"\xa4\x40", b"\xc6\x7e"),
    Language("ja"): _in_charset("euc_jp", b"\xb0\xa1", b"\xcf\xd3"),
}


@lru_cache(maxsize=64)
def possible_languages(query: str) -> tuple[Language, ...]:
    """Those of Chinese, Japanese and Korean that the query may be written in; none if it only quotes them."""
    if query.isascii():
        return ()
    kana, hangul, han = (re.findall(script, query) for script in (_KANA, _HANGUL, _HAN))
    characters, words = len(kana) + len(hangul) + len(han), len(re.findall("[a-zA-Z]+", query))
    quoted = words and (characters == 1 or (_ENGLISH.search(query.lower()) and 2 * words > characters))
    if quoted or not characters:
        return ()
    if kana or hangul:
        return (Language("ja" if len(kana) >= len(hangul) else "ko"),)
    counts = {language: sum(map(writes, han)) for language, writes in _WRITES.items()}
    return tuple(language for language, count in counts.items() if count == max(counts.values()))


def language_of(query: str) -> Language | None:
    """The query's language, if its characters leave no doubt."""
    possible = possible_languages(query)
    return possible[0] if len({language.code for language in possible}) == 1 else None
