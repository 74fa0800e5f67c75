"""Tells generated values, such as tokens and hashes, from words, slugs and short ids."""

import re
from itertools import pairwise
from string import ascii_letters, digits

# The letters that often follow each letter, in English, its neighbours and pinyin.
_FOLLOWERS = """
a:bcdfgiklmnoprstuvwxyz b:aeijlorsuy c:acehikloprstuy d:adeilorsuy e:abcdefgilmnopqrstuvwxy f:aefilortuy
g:aeghilnorstu h:aeimortuy i:abcdefgklmnopqrstuvxz j:aeiosu k:aeinosu l:adeilostuy m:abeilmopsuy
n:acdefgiklmnostuvy o:abcdfgijklmnoprstuvwxy p:aehiloprstuy q:ilu r:abcdefgiklmnoprstuvy s:acehiklmopqstuwy
t:acehilmoprstuwyz u:abcdefgilmnoprst v:aeio w:aehinors x:aciptx y:aeimnopstu z:aehiou
"""
_USUAL_PAIRS = frozenset(
    [(first, second) for first in digits for second in digits]
    + [
        pair
        for first, followers in re.findall(r"(\w):(\w+)", _FOLLOWERS)
        for second in followers
        for pair in ((first, second), (first.upper(), second), (first.upper(), second.upper()))
    ]
)
_ODD_SHARE = 0.36
_SHORTEST_MIXED_CASE = 16
_SHORTEST = 20
_SHORTEST_NUMBER = 32

_AS_LETTERS = bytes.maketrans((ascii_letters + digits).encode(), b"a" * 62)
_LONG_RUN = re.compile(rf"[A-Za-z0-9]{{{_SHORTEST_MIXED_CASE},}}")
_LONG_HEX = re.compile(rf"[0-9a-f]{{{_SHORTEST},}}|[0-9A-F]{{{_SHORTEST},}}")
_UUID = re.compile(r"-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12}")
_INNER_CAPITAL = re.compile(r"[A-Z](?<=[a-z0-9].)")
_LONG_BASE64 = re.compile(rf"[A-Za-z0-9_+-]{{{_SHORTEST_MIXED_CASE},}}")
_WORD = re.compile(r"(?<![A-Za-z0-9])(?:[A-Za-z][a-z]{3,}+|\d{4,}+)(?![A-Za-z0-9])")
_PIECE = re.compile(r"[A-Za-z0-9]+")


def holds_random_value(text: str) -> bool:
    """Whether some part of the text is too long to guess, and reads as no words do."""
    has_long_run = b"a" * _SHORTEST_MIXED_CASE in text.encode(errors="replace").translate(_AS_LETTERS)
    if (has_long_run and any(map(_is_random_run, _LONG_RUN.findall(text)))) or _UUID.search(text):
        return True
    if text.islower() or not _INNER_CAPITAL.search(text):
        return False
    # Base64 has the same marks inside it that a slug has between its words.
    between_words = (part.strip("_+-") for run in _LONG_BASE64.findall(text) for part in _WORD.split(run))
    return any(map(_is_random_base64, between_words))


def is_jumbled(text: str) -> bool:
    """Whether many neighbouring characters would not be neighbours in a word or a number."""
    pairs = [pair for piece in _PIECE.findall(text) for pair in pairwise(piece)]
    usual = sum(map(_USUAL_PAIRS.__contains__, pairs))
    return len(pairs) - usual > _ODD_SHARE * len(pairs)


def _is_random_run(run: str) -> bool:
    if any(len(number) >= _SHORTEST_NUMBER or not number.isdigit() for number in _LONG_HEX.findall(run)):
        return True
    return (len(run) >= _SHORTEST or _is_mixed_case(run)) and is_jumbled(run)


def _is_random_base64(part: str) -> bool:
    marks = sum(map(part.count, "_+-"))
    long_enough = len(part) >= _SHORTEST_MIXED_CASE and marks * 6 <= len(part)
    return long_enough and _is_mixed_case(part) and is_jumbled(part)


def _is_mixed_case(text: str) -> bool:
    return not (text.islower() or text.isupper())
