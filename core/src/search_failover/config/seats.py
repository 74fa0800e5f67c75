"""Lays a provider's settings over an engine's declared facts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from search_failover.config.accounts import Account, digest, keyless_account
from search_failover.config.model import Defaults, ProviderSettings, QuotaSettings, http_url, validate
from search_failover.errors import ConfigError
from search_failover.plugin.engine import Engine, Options, Quota, Rate
from search_failover.text.variables import variable

DEFAULT_QUOTA_RETRY_S = 6 * 3600
# Requests do not all take equally long to arrive, so a provider's own window is padded.
RATE_MARGIN_S = 0.1


@dataclass(frozen=True, slots=True, eq=False)
class Seat:
    """One engine as configured: everything the planner and the race need to know about it."""

    engine: Engine
    accounts: tuple[Account, ...]
    options: Options
    base_url: str | None
    site: str
    """Names `base_url` in the ledger, without the password that it may hold."""
    quota: Quota
    rates: tuple[Rate, ...]
    timeout_s: float
    cooldown_default_s: float
    cooldown_max_s: float
    quota_retry_s: float
    disabled: str | None
    """Why the config leaves it out, with the fix."""
    unconfigured: str | None
    """What it lacks, with the fix."""
    trailing: bool = False
    """A last resort that the user's config has not promoted."""

    @property
    def name(self) -> str:
        return self.engine.name

    @property
    def floor(self) -> bool:
        return getattr(self.engine, "floor", False)

    @property
    def absence(self) -> str | None:
        return self.disabled or self.unconfigured


def build_seat(
    engine: Engine,
    entry: ProviderSettings,
    *,
    index: int,
    keys: tuple[Account, ...],
    defaults: Defaults,
    environ: Mapping[str, str],
    disabled: str | None,
) -> Seat:
    """`index` is the entry's place in `providers`, for naming mistakes."""
    # A variable meant for some other program is no mistake while the engine is off.
    variables = {} if disabled else environ
    options = _options(engine, entry, index, variables)
    base_url = entry.base_url or _base_url_from(variables, engine.base_url_variable)
    without_key = bool(engine.key_variable) and not keys
    quota = lay_quota(engine.quota, entry.quota, index)
    retry = _given(entry.quota_retry_s, (entry.quota or QuotaSettings()).quota_retry_s, DEFAULT_QUOTA_RETRY_S)
    declared_rates = tuple(Rate(rate.limit, rate.seconds + RATE_MARGIN_S) for rate in engine.rates)
    rates = configured_rates(entry)
    try:
        lacking = _lacking(engine, entry, without_key, base_url, options) or engine.missing(options, environ)
        timeout_ms = entry.timeout_ms or engine.timeout_for(options)
    except Exception as error:
        lacking, timeout_ms = f"its plugin failed with {type(error).__name__}; upgrade or remove it", None
    return Seat(
        engine=engine,
        accounts=keys or (() if lacking else (keyless_account(engine.name, base_url),)),
        options=options,
        base_url=base_url,
        site=digest(base_url) if base_url else "usual",
        quota=Quota() if without_key and not lacking and not entry.quota else quota,
        rates=rates if rates is not None else () if without_key else declared_rates,
        timeout_s=(timeout_ms or defaults.timeout_ms) / 1000,
        cooldown_default_s=defaults.cooldown_default_s,
        cooldown_max_s=_given(entry.cooldown_max_s, engine.cooldown_max_s, defaults.cooldown_max_s),
        quota_retry_s=retry,
        disabled=disabled,
        unconfigured=lacking,
    )


def lay_quota(declared: Quota, settings: QuotaSettings | None, index: int) -> Quota:
    """The same type merges fields; another type starts afresh."""
    if settings is None:
        return declared
    if settings.type is None and settings.limit is not None and declared.type == "unbounded":
        problem = "a limit needs a type here: daily, monthly or one_time."
        raise ConfigError.at({f"providers[{index}].quota.type": problem})
    if settings.type not in (None, declared.type):
        declared = Quota(per_role=declared.per_role)
    if settings.reset_day:
        declared = replace(declared, rolling=False)
    quota = replace(declared, **settings.model_dump(exclude_none=True, exclude={"quota_retry_s"}))
    return replace(quota, limit=None) if quota.type == "unbounded" else quota


def configured_rates(entry: ProviderSettings) -> tuple[Rate, ...] | None:
    if entry.min_interval_ms:
        return (Rate(1, entry.min_interval_ms / 1000),)
    if entry.local_qps:
        return (Rate(1, (1 + RATE_MARGIN_S) / entry.local_qps),)
    return () if entry.min_interval_ms == 0 else None


def _given(*choices: float | None) -> float:
    return next(choice for choice in choices if choice is not None)


def _options(engine: Engine, entry: ProviderSettings, index: int, environ: Mapping[str, str]) -> Options:
    sources = {name: source for name, source in engine.option_variables.items() if name not in entry.options}
    supplied = {name: value for name, source in sources.items() if (value := variable(environ, source))}
    if not supplied and not entry.options and _required(engine):
        return engine.options.model_construct()
    try:
        return validate(engine.options, supplied | entry.options, "providers", index, "options")
    except ConfigError as error:
        places = {f"providers[{index}].options.{name}": sources[name] for name in supplied}
        raise ConfigError.at(
            {places.get(place, place): why for place, why in error.mistakes.items()}
        ) from None


def _required(engine: Engine) -> list[str]:
    return [name for name, field in engine.options.model_fields.items() if field.is_required()]


def _base_url_from(environ: Mapping[str, str], name: str | None) -> str | None:
    value = variable(environ, name)
    try:
        return http_url(value) if value else None
    except ValueError:
        raise ConfigError.at({str(name): "must be an http:// or https:// URL with no query."}) from None


def _lacking(
    engine: Engine, entry: ProviderSettings, without_key: bool, base_url: str | None, options: Options
) -> str | None:
    wants_keyless = entry.keyless if entry.keyless is not None else engine.keyless == "default"
    if without_key and (engine.keyless == "never" or not wants_keyless):
        return f"set {engine.key_variable} or run `search-failover keys add {engine.name}`"
    if engine.base_url_variable and not base_url:
        return f"set {engine.base_url_variable}, or its base_url in the config"
    if unset := [name for name in _required(engine) if name not in options.model_fields_set]:
        return f"give {', '.join(unset)} under its options in the config"
    return None
