"""Finds mistakes in the facts that an engine declares."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import get_args

from search_failover.models import FRESHNESS_DAYS
from search_failover.plugin.engine import Engine, Options, QuotaType, Rate, SearchEngine

_NAME = re.compile(r"[a-z][a-z0-9_-]*")
_VARIABLE = re.compile(r"[A-Z][A-Z0-9_]*")


def fact_mistakes(engine: Engine) -> list[str]:
    rules = {**_naming(engine), **_access(engine), **_limits(engine), **_role(engine)}
    return [*(rule for rule, holds in rules.items() if not holds), *_misspellings(engine)]


def _naming(engine: Engine) -> dict[str, bool]:
    return {
        "name must be lower-case letters, digits, - or _": _fits(_NAME, getattr(engine, "name", None)),
        "aliases must be a tuple of names": isinstance(engine.aliases, tuple)
        and all(_fits(_NAME, alias) for alias in engine.aliases),
        "languages must be a tuple of zh, ja or ko": isinstance(engine.languages, tuple)
        and set(engine.languages) <= {"zh", "ja", "ko"},
    }


def _access(engine: Engine) -> dict[str, bool]:
    variables = (engine.key_variable, engine.base_url_variable, *engine.option_variables.values())
    return {
        "variables must be named in upper case": all(
            name is None or _fits(_VARIABLE, name) for name in variables
        ),
        "key_url must be an https address": engine.key_url is None or engine.key_url.startswith("https://"),
        "keyless must be never, opt_in or default": engine.keyless in ("never", "opt_in", "default"),
        "keyless needs a key_variable": engine.keyless == "never" or bool(engine.key_variable),
        "options must be a subclass of Options, with a default for every field": issubclass(
            engine.options, Options
        )
        and not any(field.is_required() for field in engine.options.model_fields.values()),
        "option_variables must name fields of options": set(engine.option_variables)
        <= set(engine.options.model_fields),
    }


def _limits(engine: Engine) -> dict[str, bool]:
    quota = engine.quota
    return {
        "rates must be a tuple of Rate, each above zero": isinstance(engine.rates, tuple)
        and all(isinstance(rate, Rate) and rate.limit > 0 and rate.seconds > 0 for rate in engine.rates),
        "quota.type must be daily, monthly, one_time or unbounded": quota.type in get_args(QuotaType),
        "an unbounded quota has no limit": quota.type != "unbounded" or quota.limit is None,
        "quota.reset_day must be from 1 to 31": 1 <= quota.reset_day <= 31,
        "timeout_ms is in milliseconds, and at least 100": engine.timeout_ms is None
        or engine.timeout_ms >= 100,
    }


def _role(engine: Engine) -> dict[str, bool]:
    if not isinstance(engine, SearchEngine):
        return {"a FetchEngine's role must be fetch": engine.role == "fetch"}
    return {
        "a SearchEngine's role must be search or social": engine.role in ("search", "social"),
        "filters.freshness must be a tuple of day, week, month or year": set(engine.filters.freshness)
        <= set(FRESHNESS_DAYS),
        "query_limit.chars must be above zero": engine.query_limit.chars > 0,
    }


def _misspellings(engine: Engine) -> Iterator[str]:
    """A misspelt fact is no error to Python: the default stays in force."""
    contract = [base for base in type(engine).__mro__ if base.__module__.startswith("search_failover.")]
    known = {name for base in contract for name in dir(base) if not name.startswith("_")} | {"name"}
    for name in sorted(set(dir(engine)) - known):
        if not name.startswith("_") and (nearest := get_close_matches(name, known, n=1, cutoff=0.8)):
            yield f"{name} is not a fact; did you mean {nearest[0]}?"


def _fits(pattern: re.Pattern[str], value: object) -> bool:
    return isinstance(value, str) and bool(pattern.fullmatch(value))
