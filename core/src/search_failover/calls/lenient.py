"""Parses each kind of argument as models and people really send it, or raises `InvalidRequest`.

Each function is given an argument's name, a value that is not absent, and the notes for the reply.
"""

import calendar
import json
import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING, TypeVar

from search_failover.models.domains import domain_named
from search_failover.models.errors import InvalidRequest
from search_failover.models.locales import Language, country_named, language_named
from search_failover.models.notes import Mistake, Note, Remark, did_you_mean
from search_failover.text.plain import without_controls

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")
MAX_QUERY_CHARS = 400
MAX_MORE_QUERIES = 4
MAX_MORE_URLS = 4
MAX_PROVIDERS = 3
MAX_DOMAINS = 20
MAX_URL_CHARS = 8192
_ANYWHERE = ("all", "any", "auto")
_DAY = r"(\d{4})(?:[-/.]?(\d\d?)(?:[-/.]?(\d\d?)(?:[t ][\d:.+z -]*)?)?)?"
_MARKDOWN_LINK = r'!?\[(?:[^][]|\[[^][]*+\])*+\]\(<?((?:[^()<>\s]|\([^()\s]*+\))++)>?(?:\s++"[^"]*+")?\)'
_ENCLOSING_MARKS = ("``", '""', "''", "<>", "()", "[]", "**", "“”", "‘’", "«»", "「」")
# Right after a slash, or within a query, a second address is part of the first, as in an archive's.
_SECOND_URL = (
    r"""(?i)[\s<>`"](?:https?://|www\.)|\]\(https?://|\s['(\[“]https?://|^[^?#]*[,;|，；、]https?://"""
    r"|^[^\s:]++\s++(?:[\w-]++\.)++[a-z]{2,}+/"
)


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def is_absent(value: object) -> bool:
    """Whether a value means "not given". Models also send the strings "null" and "None" for that."""
    return is_blank(value) or (isinstance(value, str) and value.strip().lower() in ("null", "none"))


def query(name: str, value: object, notes: list[Note]) -> str:
    value = _only_item(value)
    if not isinstance(value, str | int | float):
        raise InvalidRequest(Mistake.NOT_ONE_QUERY())
    words = str(value).split(maxsplit=MAX_QUERY_CHARS)
    if not (text := without_controls(" ".join(words)[: 10 * MAX_QUERY_CHARS]).strip()):
        raise InvalidRequest(Mistake.EMPTY_QUERY())
    if len(text) > MAX_QUERY_CHARS:
        notes.append(Remark.QUERY_CUT(chars=MAX_QUERY_CHARS))
    return text[:MAX_QUERY_CHARS].rstrip()


def queries(name: str, value: object, notes: list[Note]) -> tuple[str, ...]:
    items = _texts(value, Mistake.NOT_QUERIES(name=name), skip=is_blank)
    if len(items) > MAX_MORE_QUERIES:
        raise InvalidRequest(Mistake.TOO_MANY(name=name, most=MAX_MORE_QUERIES, things="queries"))
    return tuple(query(name, item, notes) for item in items)


def number(least: int, most: int, name: str, value: object, notes: list[Note]) -> int:
    with suppress(ValueError, OverflowError):
        if (
            isinstance(value, str | int | float)
            and not isinstance(value, bool)
            and math.isfinite(float(value))
        ):
            given = round(float(value))
            if not least <= given <= most:
                notes.append(Remark.NUMBER_MOVED(name=name, least=least, most=most))
            return min(max(given, least), most)
    raise InvalidRequest(Mistake.NOT_A_NUMBER(name=name, least=least, most=most))


def choice(meanings: Mapping[str, T], shown: tuple[str, ...], name: str, value: object, _: list[Note]) -> T:
    word = re.sub(r"[\s_]+", " ", str(value)[:100].strip().lower())
    if word not in meanings:
        raise InvalidRequest(Mistake.NOT_A_CHOICE(name=name, word=word[:40], hint=did_you_mean(word, shown)))
    return meanings[word]


def engines(name: str, value: object, notes: list[Note]) -> tuple[str, ...]:
    listed = " ".join(
        _texts(value, Mistake.NOT_A_CHOICE(name=name, word=str(value)[:40], hint="Give names."))
    )
    words = tuple(dict.fromkeys(re.findall(r"[^\s,;+，]+", listed.lower())))
    if len(words) > MAX_PROVIDERS:
        raise InvalidRequest(Mistake.TOO_MANY(name=name, most=MAX_PROVIDERS, things="engines"))
    return () if words == ("auto",) else words


def domains(name: str, value: object, notes: list[Note]) -> tuple[str, ...]:
    return tuple(sorted(typed_domains(name, value, notes)))


def typed_domains(name: str, value: object, notes: list[Note]) -> dict[str, str]:
    """Each domain filter, with the word that was typed for it."""
    items = _texts(value, Mistake.NOT_DOMAINS(name=name))
    words = {
        _unwrapped(word) for item in items for word in re.findall(r"[^\s,;，'\"\[\]]+", _unwrapped(item))
    }
    if len(words) > MAX_DOMAINS:
        raise InvalidRequest(Mistake.TOO_MANY(name=name, most=MAX_DOMAINS, things="domains"))
    found = {}
    for word in sorted(words):
        if not (domain := domain_named(word)):
            raise InvalidRequest(Mistake.NOT_A_DOMAIN(name=name, word=word[:60]))
        found[domain] = word
    return found


def first_day(name: str, value: object, notes: list[Note]) -> date:
    return _period(name, value)[0]


def last_day(name: str, value: object, notes: list[Note]) -> date:
    return _period(name, value)[1]


def country(name: str, value: object, notes: list[Note]) -> str:
    """A country code. "any" gives an empty one, which overrides the config's default."""
    word = str(value)[:60]
    if word.strip().lower() in (*_ANYWHERE, "global", "worldwide"):
        return ""
    if not (code := country_named(word)):
        raise InvalidRequest(Mistake.NOT_A_COUNTRY(name=name, word=word[:40]))
    return code


def language(name: str, value: object, notes: list[Note]) -> Language:
    """A language. "any" gives one with an empty code, which overrides the config's default."""
    word = str(value)[:60]
    if word.strip().lower() in _ANYWHERE:
        return Language("")
    if not (found := language_named(word)):
        raise InvalidRequest(Mistake.NOT_A_LANGUAGE(name=name, word=word[:40]))
    return found


def url(name: str, value: object, notes: list[Note]) -> "httpx.URL":
    import httpx  # A server lists its tools before it loads this.

    if not isinstance(value := _only_item(value), str):
        raise InvalidRequest(Mistake.NOT_ONE_URL())
    if not (text := _unwrapped(value)):
        raise InvalidRequest(Mistake.EMPTY_URL())
    if len(text) > MAX_URL_CHARS:
        raise InvalidRequest(Mistake.LONG_URL(most=MAX_URL_CHARS))
    if re.search(_SECOND_URL, text):
        raise InvalidRequest(Mistake.NOT_ONE_URL())
    if not re.match(r"[a-zA-Z][\w+.-]*:(?!\d+(/|$))", text):
        text = f"https://{text.removeprefix('//')}"
    with suppress(httpx.InvalidURL, ValueError):
        parsed = httpx.URL(text)
        valid_host = parsed.host and re.fullmatch(rb"[\w.:-]{1,253}", parsed.raw_host)
        if parsed.scheme in ("http", "https") and valid_host and 0 < (parsed.port or 1) < 65536:
            return parsed
    raise InvalidRequest(Mistake.NOT_A_URL())


def urls(name: str, value: object, notes: list[Note]) -> "tuple[httpx.URL, ...]":
    items = _texts(value, Mistake.NOT_URLS(name=name))
    addresses = [it for item in items for it in re.split(r"[,;]?\s+(?=https?://)", item.strip())]
    if len(addresses) > MAX_MORE_URLS:
        raise InvalidRequest(Mistake.TOO_MANY(name=name, most=MAX_MORE_URLS, things="addresses"))
    try:
        return tuple(url(name, address, notes) for address in addresses)
    except InvalidRequest as mistake:
        raise InvalidRequest(Mistake.AT(place=name, mistake=mistake.note)) from None


def _unwrapped(text: str) -> str:
    """An address without the quotes, brackets or Markdown link around it."""
    text = text.strip()
    while len(text) <= 2 * MAX_URL_CHARS:
        enclosed = text.rstrip(".,;。")
        if link := re.fullmatch(_MARKDOWN_LINK, enclosed):
            return link[1]
        if len(enclosed) < 2 or enclosed[0] + enclosed[-1] not in _ENCLOSING_MARKS:
            break
        text = enclosed[1:-1].strip()
    return text


def _only_item(value: object) -> object:
    return value[0] if isinstance(value, list | tuple) and len(value) == 1 else value


def _texts(value: object, mistake: Note, skip: Callable[[object], bool] = is_absent) -> list[str]:
    """The strings of a list, of a list written as JSON, or the one string."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list | tuple | set) or not all(isinstance(item, str | None) for item in items):
        raise InvalidRequest(mistake)
    return [item for item in items if not skip(item)]


def _period(name: str, value: object) -> tuple[date, date]:
    """The first and last day of a year, a month or a day."""
    word = str(value)[:60].strip().lower()
    with suppress(ValueError):
        if (found := re.fullmatch(_DAY, word, re.ASCII)) and int(found[1]) >= 1900:
            year, month, day = (int(part) if part else None for part in found.groups())
            first = date(year or 0, 1 if month is None else month, 1 if day is None else day)
            last_month = month or 12
            return first, date(first.year, last_month, day or calendar.monthrange(first.year, last_month)[1])
    raise InvalidRequest(Mistake.NOT_A_DATE(name=name, word=word[:40]))
