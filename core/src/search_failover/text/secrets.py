"""Judges from its text alone whether a URL holds a secret, and so may not be sent to a provider."""

import re
from enum import Enum, IntEnum, auto
from functools import lru_cache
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


class Secrecy(IntEnum):
    """How likely a URL is to hold a secret."""

    OPEN = 0
    RANDOM = 1
    """It holds a long random-looking value, which may be all that guards the page."""
    SECRET = 2
    """It holds a password, a signature or a token."""


class _Name(Enum):
    """What a parameter's name says about its value."""

    HARMLESS = auto()
    SECRET = auto()
    KEY_LIKE = auto()
    CODE_LIKE = auto()
    OTHER = auto()


# Matched in this order against the whole name, spelled as lower_case_words.
_NAMES = {
    _Name.HARMLESS: r"""(next_?|prev_?)?page_?token | cursor | [um]tm_\w+ | \w*clid | [gw]braid | srsltid
        | gad_\w+ | _g[al] | _*hs(enc|mi|tc|sc|fp) | hs_cta_tracking | mc_[ce]id | mkt_tok | igsh(id)? | si
        | spm(_\w+)? | vd_source | trk\w* | tracking_?id | click_?id | p[df]_rd_\w+ | ved | ei | ref_src""",
    _Name.SECRET: r"""(.*_)?(sig|jwt|pwd|pass|passcode|hmac|otp|hdnts|hdnea)
        | .*(signature|token_*|secret|password|passwd|credentials?|authorization|tempauth|sess(ion)?_?id)
        | .*(api|access|auth|secret|private|rl|resource)_?key(_?id)?
        | .*(access|auth|oob|login|reset|verification|confirmation|activation|invit(e|ation))_?code""",
    # These also carry search words, column names, page numbers and product codes.
    _Name.KEY_LIKE: r"(.*_)?(sign|auth|ticket|sid) | .*key",
    _Name.CODE_LIKE: r"(.*_)?(hash|md5|session|share|invite) | .*code",
}
_NAME_PATTERNS = {kind: re.compile(pattern, re.VERBOSE | re.DOTALL) for kind, pattern in _NAMES.items()}
_LONGEST_NAME = 64
_SHORTEST_VALUE = {_Name.KEY_LIKE: 8, _Name.CODE_LIKE: 16}

_AUTHORITY = re.compile(r"(?:[^:/?#]*+://)?([^/?#]*)")
_ESCAPE = re.compile(r"%([0-9a-fA-F]{2})")
_MOST_NESTING = 3
_DELIMITERS = re.compile(r"[?&;#]")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|[-.]")
_WEB_TOKEN = re.compile(r"(?<![\w-])eyJ[\w-]++\.eyJ")
_ONE_VALUE = re.compile(r"[\w+/=.:~|!*$-]+", re.ASCII)
# Sixteen digits, or hex that has both digits and letters.
_NUMBER = re.compile(r"[0-9a-f]{16}|(?=[a-f]*+\d)(?=\d*+[a-f])[0-9a-f]+$", re.IGNORECASE)
_AFTER_SECRET_SEGMENT = re.compile(
    r"[/_-](?:token|password|reset|verify|confirm|activate|invite|magic-?link)/([^/?#]+)", re.IGNORECASE
)
# Channels, playlists and tracks have long ids that are meant to be passed around.
_MEDIA_ID = re.compile(
    r"""( /channel/UC[\w-]{22} | /(playlist|track|artist|episode)/[A-Za-z0-9]{22}
        | ^list=(PL|UU|FL|LL|RD|OL)[\w-]+ | ^channel(_id)?=UC[\w-]{22} )(?![\w-])""",
    re.VERBOSE,
)
_ROUTE = re.compile(r"(!/?|/)[\w/.%~-]*+(?=\?|$)")


def secrecy(url: str) -> Secrecy:
    authority = _AUTHORITY.match(url)
    assert authority
    # Decoded before it is split, because a viewer's or a login's URL may hold a signed one.
    rest = _decoded(url[authority.end() :])
    if "@" in authority[1] or ("eyJ" in rest and _WEB_TOKEN.search(rest)):
        return Secrecy.SECRET
    if "=" not in rest:
        return _of_text(rest)
    return max(map(_of_part, _DELIMITERS.split(rest)))


def for_provider(url: str) -> str:
    """The URL as a provider may see it: with no fragment but a plain route."""
    page, _, fragment = url.partition("#")
    route = _ROUTE.match(fragment)
    return f"{page}#{route[0]}" if route and not holds_random_value(_decoded(route[0])) else page


def _decoded(text: str) -> str:
    """Decode percent escapes byte by byte, since only their ASCII characters matter here."""
    for _ in range(_MOST_NESTING):
        if "%" in text:
            text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    return text


def _of_part(part: str) -> Secrecy:
    name, _, value = part.partition("=")
    kind = _kind_of(name[-_LONGEST_NAME:]) if value else _Name.OTHER
    if kind is _Name.HARMLESS:
        return Secrecy.OPEN
    if kind is _Name.SECRET or (kind in _SHORTEST_VALUE and _looks_generated(value, _SHORTEST_VALUE[kind])):
        return Secrecy.SECRET
    return _of_text(part)


def _of_text(text: str) -> Secrecy:
    if not holds_random_value(text) or not holds_random_value(_MEDIA_ID.sub("", text)):
        return Secrecy.OPEN
    is_labelled = any(map(holds_random_value, _AFTER_SECRET_SEGMENT.findall(text)))
    return Secrecy.SECRET if is_labelled else Secrecy.RANDOM


@lru_cache(maxsize=1024)
def _kind_of(name: str) -> _Name:
    words = _WORD_START.sub("_", name).lower()
    return next((kind for kind, pattern in _NAME_PATTERNS.items() if pattern.fullmatch(words)), _Name.OTHER)


def _looks_generated(value: str, shortest: int) -> bool:
    """Whether a value looks generated, given that its name already hints at a secret."""
    if len(value) >= shortest and _ONE_VALUE.fullmatch(value) and (_NUMBER.match(value) or is_jumbled(value)):
        return True
    return holds_random_value(value)


def holds_random_value(text: str) -> bool:
    """Whether some part of the text is too long to guess, and looks nothing like words."""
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
