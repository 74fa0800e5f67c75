"""Takes arguments as models and people really send them, or says what is wrong before anything is spent."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import TypeVar

import httpx

from search_failover.config.chain import unknown_engine
from search_failover.config.lineup import Lineup
from search_failover.errors import InvalidRequest
from search_failover.models import Freshness, Role, SearchRequest
from search_failover.spelling import did_you_mean
from search_failover.text.cleaning import under
from search_failover.text.plain import without_controls

T = TypeVar("T")
MAX_QUERY_CHARS = 400
MAX_DOMAINS = 20
MAX_URL_CHARS = 8192
_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_FRESHNESS: dict[str, Freshness | None] = {
    "day": "day",
    "week": "week",
    "month": "month",
    "year": "year",
    "any": None,
}
_SOURCES = {"web": "web", "x": "x", "both": "both", "twitter": "x", "auto": None}
_DOMAIN = re.compile(r"(?:site:)?(?:[a-z]+://)?(?:[^/@]*@)?\*?\.?([^/:?#]+?)\.?(?::\d+)?(?:[/?#].*)?")
_HOST_NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")


def is_absent(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in ("", "null", "none"))


def query(value: object, notes: list[str]) -> str:
    if isinstance(value, list) and all(isinstance(part, str) for part in value) and len(value) == 1:
        value = value[0]
    if value is not None and not isinstance(value, str | int | float):
        raise InvalidRequest("query must be one string; make one call for each query.")
    words = str("" if value is None else value).split(maxsplit=MAX_QUERY_CHARS)
    text = without_controls(" ".join(words)[: 10 * MAX_QUERY_CHARS]).strip()
    if not text:
        raise InvalidRequest("query is empty; give the words to search for.")
    if len(text) > MAX_QUERY_CHARS:
        notes.append(f"The query was cut to {MAX_QUERY_CHARS} characters.")
    return text[:MAX_QUERY_CHARS].rstrip()


def number(name: str, value: object, default: int, least: int, most: int, notes: list[str]) -> int:
    if is_absent(value):
        return default
    with suppress(ValueError, OverflowError):
        if (
            isinstance(value, str | int | float)
            and not isinstance(value, bool)
            and math.isfinite(float(value))
        ):
            given = round(float(value))
            if not least <= given <= most:
                notes.append(f"{name} must be from {least} to {most}, so the nearest was used.")
            return min(max(given, least), most)
    raise InvalidRequest(f"{name} must be a whole number from {least} to {most}.")


def flag(name: str, value: object, default: bool) -> bool:
    return default if is_absent(value) else _choice(name, value, _FLAGS, ("true", "false"))


def freshness(value: object) -> Freshness | None:
    return (
        None
        if is_absent(value)
        else _choice("freshness", value, _FRESHNESS, ("day", "week", "month", "year"))
    )


def source(value: object) -> str | None:
    return None if is_absent(value) else _choice("source", value, _SOURCES, ("web", "x", "both"))


def engine_name(name: str, value: object, lineup: Lineup) -> str | None:
    word = str(value).strip().lower()
    if is_absent(value) or word == "auto":
        return None
    if word not in lineup.names:
        raise InvalidRequest(f"{name}: {unknown_engine(word, lineup.order)}")
    return lineup.names[word]


def forced_provider(value: object, roles: tuple[Role, ...], lineup: Lineup, *, smart: bool) -> str | None:
    if not (name := engine_name("provider", value, lineup)):
        return None
    seat = next((seat for role in roles for seat in lineup.seats[role] if seat.name == name), None)
    if seat is None:
        able = ", ".join(seat.name for role in roles for seat in lineup.chains[role]) or "none"
        raise InvalidRequest(f"provider: {name} cannot {roles[0]}. Those that can: {able}.")
    if seat.absence:
        raise InvalidRequest(f"provider: {name} cannot be used: {seat.absence}.")
    if not smart and not seat.engine.basic:
        raise InvalidRequest(f"provider: {name} cannot be used while smart search is off.")
    return name


def domains(name: str, value: object, notes: list[str]) -> tuple[str, ...]:
    if is_absent(value):
        return ()
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list | tuple | set) or not all(isinstance(item, str | None) for item in items):
        raise InvalidRequest(f'{name} must be a list of domains, such as ["python.org"].')
    words = {word for item in items if not is_absent(item) for word in re.findall(r"[^\s,;，'\"\[\]]+", item)}
    if len(words) > MAX_DOMAINS:
        raise InvalidRequest(f"{name} takes at most {MAX_DOMAINS} domains.")
    if any("/" in word.rpartition("://")[2].rstrip("/") for word in words):
        notes.append(f"{name} applies to whole sites, so paths in it were dropped.")
    return tuple(sorted({_domain(name, word) for word in words}))


def check_filters(request: SearchRequest) -> None:
    included = request.include_domains
    if included and all(under(domain, request.exclude_domains) for domain in included):
        raise InvalidRequest("exclude_domains excludes every domain of include_domains; drop one of them.")


def url(value: object) -> httpx.URL:
    text = value.strip().removeprefix("<").removesuffix(">") if isinstance(value, str) else ""
    if not text:
        raise InvalidRequest("url is empty; give the address of the page.")
    if len(text) > MAX_URL_CHARS:
        raise InvalidRequest(f"url is longer than {MAX_URL_CHARS} characters.")
    if not re.match(r"[a-zA-Z][\w+.-]*:(?!\d+(/|$))", text):
        text = f"https://{text.removeprefix('//')}"
    with suppress(httpx.InvalidURL, ValueError):
        parsed = httpx.URL(text)
        valid_host = parsed.host and re.fullmatch(rb"[\w.:-]{1,253}", parsed.raw_host)
        if parsed.scheme in ("http", "https") and valid_host and 0 < (parsed.port or 1) < 65536:
            return parsed
    raise InvalidRequest("url must be an http:// or https:// address, such as https://example.com/page.")


def _domain(name: str, word: str) -> str:
    with suppress(UnicodeError):
        if len(word) <= MAX_URL_CHARS and (found := _DOMAIN.fullmatch(word.lower())):
            host = found[1].encode("idna").decode()
            if len(host) <= 253 and _HOST_NAME.fullmatch(host):
                return host
    raise InvalidRequest(f"{name}: {word[:60]!r} is not a domain; give one such as python.org.")


def _choice(name: str, value: object, meanings: Mapping[str, T], shown: tuple[str, ...]) -> T:
    word = str(value).strip().lower()
    if word not in meanings:
        raise InvalidRequest(f"{name} cannot be {word[:40]!r}. {did_you_mean(word, shown)}")
    return meanings[word]
