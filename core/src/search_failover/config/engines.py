"""Combines what an engine declares about itself with its provider's settings in the config."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from search_failover.config.accounts import Account, digest, keyless_account
from search_failover.config.model import Config, ProviderSettings, QuotaSettings, http_url, validate
from search_failover.config.providers import ProviderEntry
from search_failover.models.errors import ConfigError
from search_failover.models.notes import Fix, Mistake, Note, did_you_mean
from search_failover.plugin.engine import Engine, Options, Quota, Rate, Retention, Traits
from search_failover.text.variables import variable

DEFAULT_QUOTA_RETRY_S = 6 * 3600
# Requests do not all take equally long to arrive, so a provider's own window is padded.
RATE_MARGIN_S = 0.1
_SNAPSHOT_FRESH_S = 600


@dataclass(frozen=True, slots=True, eq=False)
class ConfiguredEngine:
    """One engine as configured: everything the planner and the race need to know about it."""

    plugin: Engine
    """The engine as its plugin declares and implements it."""
    traits: Traits
    accounts: tuple[Account, ...]
    options: Options
    base_url: str | None
    server_id: str
    """Names `base_url` in the ledger, without the password that it may hold."""
    route_id: str
    """Names this machine and its proxies in the ledger: a failure to connect may be theirs alone."""
    quota: Quota
    quota_is_default: bool
    rates: tuple[Rate, ...]
    price: float
    """US dollars for a request whose cost is 1."""
    retention: Retention
    timeout_s: float
    cooldown_default_s: float
    cooldown_max_s: float
    quota_retry_s: float
    usage_binds_s: float
    """How long a look-up that shows no credit keeps an account out."""
    disabled: Note | None
    """Why the config leaves it out, with the fix."""
    unconfigured: Note | None
    """What it lacks, with the fix."""
    on_request: bool
    description: str | None
    searches_the_public_web: bool
    placed: bool
    """The `providers` list names it, so its place does not come from the default order."""
    trailing: bool = False
    """It is a last resort, and the config lists no ordinary engine after it."""

    @property
    def name(self) -> str:
        return self.plugin.name

    @property
    def costly(self) -> bool:
        return self.plugin.opt_in or self.plugin.last_resort

    @property
    def is_third_party(self) -> bool:
        """Whether it is neither on this machine nor the API of the site that it reads."""
        return not (self.traits.on_machine or self.traits.first_party)

    @property
    def absence(self) -> Note | None:
        """Why it cannot run, with the fix; or None if it can."""
        return self.disabled or self.unconfigured

    @property
    def is_automatic(self) -> bool:
        """Whether a call may use it without naming it."""
        return not (self.absence or self.on_request)

    def account(self, label: str | None) -> Account:
        """The account with this label or, with no label, the only one that has a key."""
        keyed = [account for account in self.accounts if account.key]
        found = [account for account in self.accounts if account.label == label] if label else keyed
        if len(found) != 1:
            hint = did_you_mean(label or "", (account.label for account in keyed))
            raise ConfigError.at({"label": Mistake.WHICH_ACCOUNT(engine=self.name, hint=hint)})
        return found[0]


def configure_engine(
    engine: Engine,
    entry: ProviderEntry,
    config: Config,
    *,
    keys: tuple[Account, ...],
    environ: Mapping[str, str],
    route_id: str,
    is_instance: bool,
    disabled: Note | None,
) -> ConfiguredEngine:
    """The engine with its entry, the config's defaults and its keys applied."""
    settings, defaults, usage = entry.settings, config.defaults, config.usage
    # A variable meant for some other program is no mistake while the engine is off.
    variables = {} if disabled or is_instance else environ
    options = _options(engine, settings, entry.index, variables)
    base_url = settings.base_url or _base_url_from(variables, engine.base_url_variable)
    without_key = bool(engine.key_variable) and not keys
    lacking: Note | None
    try:
        lacking = _lacking(engine, settings, without_key, base_url, options, is_instance=is_instance)
        if not lacking and (advice := engine.missing(options, environ)):
            lacking = Fix.SAID(text=str(advice))
        timeout_s = (settings.timeout_ms or engine.timeout_for(options) or defaults.timeout_ms) / 1000
        price = 0 if lacking or without_key else float(engine.price_for(options) or 0)
    except Exception as error:
        lacking, timeout_s, price = Fix.PLUGIN_FAILED(error=type(error).__name__), 0, 0
    keyless = without_key and not lacking
    quota, declared_rates = (
        (engine.keyless_quota, engine.keyless_rates) if keyless else (engine.quota, engine.rates)
    )
    if settings.quota and quota.type == "unbounded":
        quota = engine.quota
    rates = configured_rates(settings)
    if rates is None:
        rates = tuple(replace(rate, seconds=rate.seconds + RATE_MARGIN_S) for rate in declared_rates)
    own_quota = settings.quota or QuotaSettings()
    return ConfiguredEngine(
        plugin=engine,
        traits=Traits.of(engine),
        accounts=keys or (() if lacking else (keyless_account(engine.name, base_url),)),
        options=options,
        base_url=base_url,
        server_id=digest(base_url) if base_url else "usual",
        route_id=route_id,
        quota=configured_quota(quota, entry),
        quota_is_default=own_quota.type is None and own_quota.limit is None,
        rates=rates,
        price=_given(settings.price, price),
        retention=settings.retention or engine.retention,
        timeout_s=timeout_s,
        cooldown_default_s=defaults.cooldown_default_s,
        cooldown_max_s=_given(settings.cooldown_max_s, engine.cooldown_max_s, defaults.cooldown_max_s),
        quota_retry_s=_given(settings.quota_retry_s, own_quota.quota_retry_s, DEFAULT_QUOTA_RETRY_S),
        usage_binds_s=(2 * 60 * usage.refresh_minutes or _SNAPSHOT_FRESH_S) if usage.preflight else 0,
        disabled=disabled,
        unconfigured=lacking,
        on_request=settings.on_request or engine.on_request,
        description=settings.description,
        placed=entry.named,
        searches_the_public_web=not (engine.base_url_variable or (is_instance and base_url)),
    )


def configured_quota(declared: Quota, entry: ProviderEntry) -> Quota:
    """The declared quota with the entry's changes. Changing its type drops its limit and reset day too."""
    if (settings := entry.settings.quota) is None:
        return declared
    if settings.type is None and settings.limit is not None and declared.type == "unbounded":
        raise ConfigError.at({f"providers[{entry.index}].quota.type": Mistake.LIMIT_WITHOUT_TYPE()})
    if settings.type not in (None, declared.type):
        declared = Quota(per_role=declared.per_role)
    if settings.reset_day:
        declared = replace(declared, rolling=False)
    quota = replace(declared, **settings.model_dump(exclude_none=True, exclude={"quota_retry_s"}))
    return replace(quota, limit=None) if quota.type == "unbounded" else quota


def configured_rates(settings: ProviderSettings) -> tuple[Rate, ...] | None:
    if settings.min_interval_ms:
        return (Rate(1, settings.min_interval_ms / 1000),)
    if settings.local_qps:
        return (Rate(1, (1 + RATE_MARGIN_S) / settings.local_qps),)
    return () if settings.min_interval_ms == 0 else None


def _given(*choices: float | None) -> float:
    return next(choice for choice in choices if choice is not None)


def _options(engine: Engine, settings: ProviderSettings, index: int, environ: Mapping[str, str]) -> Options:
    sources = {
        name: source for name, source in engine.option_variables.items() if name not in settings.options
    }
    supplied = {name: value for name, source in sources.items() if (value := variable(environ, source))}
    if not supplied and not settings.options and _required(engine):
        return engine.options.model_construct()
    try:
        return validate(engine.options, supplied | settings.options, "providers", index, "options")
    except ConfigError as error:
        places = {f"providers[{index}].options.{name}": sources[name] for name in supplied}
        raise ConfigError.at({places.get(place, place): why for place, why in error.places.items()}) from None


def _required(engine: Engine) -> list[str]:
    return [name for name, field in engine.options.model_fields.items() if field.is_required()]


def _base_url_from(environ: Mapping[str, str], name: str | None) -> str | None:
    value = variable(environ, name)
    try:
        return http_url(value) if value else None
    except ValueError:
        raise ConfigError.at({str(name): Mistake.NOT_AN_ADDRESS()}) from None


def _lacking(
    engine: Engine,
    settings: ProviderSettings,
    without_key: bool,
    base_url: str | None,
    options: Options,
    *,
    is_instance: bool,
) -> Note | None:
    wants_keyless = settings.keyless if settings.keyless is not None else engine.keyless == "default"
    if without_key and (engine.keyless == "never" or not wants_keyless):
        return Fix.NEEDS_KEY(variable=engine.key_variable, engine=engine.name)
    if engine.base_url_variable and not base_url:
        return Fix.NEEDS_BASE_URL() if is_instance else Fix.NEEDS_ADDRESS(variable=engine.base_url_variable)
    if unset := [name for name in _required(engine) if name not in options.model_fields_set]:
        return Fix.NEEDS_OPTIONS(options=unset)
    return None
