"""Finds mistakes in the facts that an engine declares, for the runtime and the conformance suites alike."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from types import UnionType
from typing import get_args

from search_failover.models.values import FRESHNESS_DAYS
from search_failover.plugin.engine import (
    Engine,
    Filters,
    Options,
    QueryLimit,
    Quota,
    QuotaType,
    Rate,
    Retention,
    SearchEngine,
)

NAME = re.compile(r"[a-z][a-z0-9_-]*")
_VARIABLE = re.compile(r"[A-Z][A-Z0-9_]*")


def checked(engine: object, kind: type[Engine]) -> Engine:
    """The engine, if its facts are valid. An invalid one would break every call, so it raises instead."""
    if not isinstance(engine, kind):
        raise TypeError(f"{engine!r} is not an instance of {kind.__name__}")
    if faults := _broken(_essential_rules(engine)):
        raise ValueError("; ".join(f"{getattr(engine, 'name', type(engine).__name__)}.{it}" for it in faults))
    return engine


def fact_mistakes(engine: Engine) -> list[str]:
    """The errors for which the engine would be rejected or, if there are none, its lesser mistakes."""
    return _broken(_essential_rules(engine)) or [*_broken(_lesser_rules(engine)), *_misspellings(engine)]


def _essential_rules(engine: Engine) -> dict[str, bool]:
    rules = {
        "name must be lower-case letters, digits, - or _": _fits(NAME, getattr(engine, "name", None)),
        "aliases must be a tuple of names": _all_are(str, engine.aliases),
        "languages must be a tuple of zh, ja or ko": _all_are(str, engine.languages),
        "position must be a number": _all_are(int | float, (engine.position, engine.keyless_position or 0)),
        "variables must be named by strings": isinstance(engine.option_variables, Mapping)
        and _all_are(str | None, _variables(engine)),
        "options must be a subclass of Options": isinstance(engine.options, type)
        and issubclass(engine.options, Options),
        "retention must be disk, memory or none": engine.retention in get_args(Retention),
        "timeout_ms, cooldown_max_s and usage_interval_s must be numbers": _all_are(
            int | float, (engine.timeout_ms or 0, engine.cooldown_max_s or 0, engine.usage_interval_s)
        ),
        "price must be a number": isinstance(engine.price, int | float | None),
        "rates must be a tuple of Rate, each above zero": all(
            map(_are_rates, (engine.rates, engine.keyless_rates))
        ),
    }
    rules |= _quota_rules("quota", engine.quota) | _quota_rules("keyless_quota", engine.keyless_quota)
    if not isinstance(engine, SearchEngine):
        return rules | {"a FetchEngine's role must be fetch": engine.role == "fetch"}
    return rules | {
        "a SearchEngine's role must be search or social": engine.role in ("search", "social"),
        "filters must be a Filters": isinstance(engine.filters, Filters),
        "query_limit.chars must be above zero": isinstance(engine.query_limit, QueryLimit)
        and engine.query_limit.chars > 0,
    }


def _quota_rules(fact: str, quota: object) -> dict[str, bool]:
    if not isinstance(quota, Quota):
        return {f"{fact} must be a Quota": False}
    return {
        f"{fact}.type must be daily, monthly, one_time or unbounded": quota.type in get_args(QuotaType),
        f"{fact}.limit must be a number": isinstance(quota.limit, int | float | None),
        f"{fact}.reset_day must be from 1 to 31": quota.reset_day in range(1, 32),
        f"{fact}.utc_offset_hours must be under 24": isinstance(
            hours := quota.utc_offset_hours or 0, int | float
        )
        and abs(hours) < 24,
    }


def _lesser_rules(engine: Engine) -> dict[str, bool]:
    freshness = engine.filters.freshness if isinstance(engine, SearchEngine) else ()
    return {
        "aliases must be a tuple of names": all(_fits(NAME, alias) for alias in engine.aliases),
        "languages must be a tuple of zh, ja or ko": set(engine.languages) <= {"zh", "ja", "ko"},
        "variables must be named in upper case": all(
            name is None or _fits(_VARIABLE, name) for name in _variables(engine)
        ),
        "key_url must be an https address": engine.key_url is None or engine.key_url.startswith("https://"),
        "keyless must be never, opt_in or default": engine.keyless in ("never", "opt_in", "default"),
        "keyless needs a key_variable": engine.keyless == "never" or bool(engine.key_variable),
        "option_variables must name fields of options": set(engine.option_variables)
        <= set(engine.options.model_fields),
        "an unbounded quota has no limit": engine.quota.type != "unbounded" or engine.quota.limit is None,
        "timeout_ms is in milliseconds, and at least 100": (engine.timeout_ms or 100) >= 100,
        "filters.freshness must be a tuple of day, week, month or year": set(freshness)
        <= set(FRESHNESS_DAYS),
    }


def _misspellings(engine: Engine) -> Iterator[str]:
    """Attributes that look like misspelt facts, which would silently leave the default in force."""
    contract = [base for base in type(engine).__mro__ if base.__module__.startswith("search_failover.")]
    known = {name for base in contract for name in dir(base) if not name.startswith("_")} | {"name"}
    for name in sorted(set(dir(engine)) - known):
        if not name.startswith("_") and (nearest := get_close_matches(name, known, n=1, cutoff=0.8)):
            yield f"{name} is not a fact; did you mean {nearest[0]}?"


def _broken(rules: dict[str, bool]) -> list[str]:
    return [rule for rule, holds in rules.items() if not holds]


def _variables(engine: Engine) -> tuple[object, ...]:
    return engine.key_variable, engine.base_url_variable, *engine.option_variables.values()


def _are_rates(rates: object) -> bool:
    return isinstance(rates, tuple | list) and all(
        isinstance(rate, Rate) and rate.limit > 0 and rate.seconds > 0 for rate in rates
    )


def _all_are(kind: type | UnionType, values: object) -> bool:
    return isinstance(values, tuple | list) and all(isinstance(value, kind) for value in values)


def _fits(pattern: re.Pattern[str], value: object) -> bool:
    return isinstance(value, str) and bool(pattern.fullmatch(value))
