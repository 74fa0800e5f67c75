"""The settings, their ranges and their defaults."""

import re
from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, TypeVar, get_args
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from search_failover.calls import lenient
from search_failover.calls.arguments import MAX_RESULTS
from search_failover.models.domains import domain_named, under
from search_failover.models.errors import ConfigError, InvalidRequest
from search_failover.models.notes import Mistake, Note, Phrase, did_you_mean
from search_failover.net.guard import allow_entry
from search_failover.net.routes import proxy_url
from search_failover.plugin.engine import QuotaType, Retention
from search_failover.stores import MEMORY
from search_failover.text.plain import plain

ModelT = TypeVar("ModelT", bound=BaseModel)
# By the type of pydantic's error, or its first word. The error's context has the facts.
_MISTAKES = {
    "greater_than_equal": Mistake.TOO_LOW,
    "greater_than": Mistake.NOT_ABOVE,
    "less_than_equal": Mistake.TOO_HIGH,
    "missing": Mistake.MISSING,
    "int": Mistake.NOT_WHOLE,
    "float": Mistake.NOT_NUMERIC,
    "finite": Mistake.NOT_NUMERIC,
    "bool": Mistake.NOT_TRUE_OR_FALSE,
    "string_too_short": Mistake.MISSING,
    "string_type": Mistake.NOT_TEXT,
    "literal": Mistake.NOT_ONE_OF,
    "model": Mistake.NOT_AN_OBJECT,
    "dict": Mistake.NOT_AN_OBJECT,
    "tuple": Mistake.NOT_A_LIST,
    "list": Mistake.NOT_A_LIST,
}


def http_url(value: str) -> str:
    parts = urlsplit(value.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.port == 0:
        raise ValueError(Mistake.NOT_AN_ADDRESS())
    return parts.geturl().rstrip("/")


def _store(value: str) -> str:
    if value != MEMORY and not re.match(r"[A-Za-z][\w+.-]*://", value):
        raise ValueError(Mistake.NOT_A_STORE())
    return value


def _contact(value: str) -> str:
    if not re.fullmatch(r"[ -'*-~]{3,200}", value.strip()):
        raise ValueError(Mistake.NOT_A_CONTACT())
    return value.strip()


def _as_a_call_takes(read: Callable[[str, object, list[Note]], object]) -> BeforeValidator:
    def validator(value: object) -> object:
        try:
            return read("it", value, [])
        except InvalidRequest as error:
            raise ValueError(error.note) from None

    return BeforeValidator(validator)


def _or_else(mistake: Mistake, read: Callable[[Any], object]) -> AfterValidator:
    def validator(value: object) -> object:
        try:
            return read(value)
        except ValueError:
            raise ValueError(mistake()) from None

    return AfterValidator(validator)


def _language_tag(name: str, value: object, notes: list[Note]) -> str:
    language = lenient.language(name, value, notes)
    return f"{language.code}-hant" if language.traditional else language.code


Domains = Annotated[tuple[str, ...], _as_a_call_takes(lenient.domains)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]
Seconds = Annotated[float, Field(ge=0, le=366 * 86400)]
Milliseconds = Annotated[int, Field(ge=1, le=3_600_000)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None and key != "$schema"}
        return data

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_not_one(cls, value: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[info.field_name or ""].annotation
        if isinstance(value, bool) and bool not in (kind, *get_args(kind)):
            raise ValueError(Mistake.NOT_A_SWITCH())
        return value


class QuotaSettings(Section):
    type: Annotated[QuotaType, BeforeValidator(lambda word: str(word).strip().lower())] | None = None
    limit: int | None = Field(default=None, ge=0)
    reset_day: int | None = Field(default=None, ge=1, le=31)
    quota_retry_s: Seconds | None = None


class ProviderSettings(Section):
    name: Name
    engine: Name | None = None
    description: Annotated[str, Field(max_length=200), AfterValidator(plain)] | None = None
    on_request: bool = False
    enabled: bool | None = None
    priority: int | None = None
    keyless: bool | None = None
    base_url: Annotated[str, _or_else(Mistake.NOT_AN_ADDRESS, http_url)] | None = None
    timeout_ms: Milliseconds | None = None
    quota: QuotaSettings | None = None
    quota_retry_s: Seconds | None = None
    local_qps: float | None = Field(default=None, gt=0)
    min_interval_ms: int | None = Field(default=None, ge=0, le=86_400_000)
    cooldown_max_s: Seconds | None = None
    retention: Retention | None = None
    price: float | None = Field(default=None, ge=0)
    options: dict[str, Any] = Field(default_factory=dict)
    # The TypeScript tool's files may have this; it has no effect.
    fetch_policy: Literal["cache_fill", "as_requested"] | None = None


class Prefer(Section):
    search: Name | None = None
    fetch: Name | None = None
    social: Name | None = None


class Defaults(Section):
    max_results: int = Field(default=8, ge=1, le=MAX_RESULTS)
    timeout_ms: Milliseconds = 10_000
    total_budget_ms: Milliseconds = 30_000
    social_budget_ms: Milliseconds = 50_000
    read_budget_ms: Milliseconds = 4000
    max_output_chars: int = Field(default=6000, ge=1)
    cooldown_default_s: Seconds = 60
    cooldown_max_s: Seconds = 3600
    hedge: bool = True
    try_sibling_accounts: bool = True
    smart_search: bool = True
    country: Annotated[str, _as_a_call_takes(lenient.country)] | None = None
    language: Annotated[str, _as_a_call_takes(_language_tag)] | None = None
    exclude_domains: Domains = ()


class UsageSettings(Section):
    refresh_minutes: float = Field(default=5, ge=0, le=1440)
    preflight: bool = True


class CacheSettings(Section):
    enabled: bool = True
    ttl_s: Seconds = 3600
    ttl_fresh_s: Seconds = 900
    max_entries: int = Field(default=512, ge=0)
    max_bytes: int = Field(default=64_000_000, ge=0)
    # The TypeScript tool's files may have this; it has no effect.
    store_size: int | None = Field(default=None, ge=1, le=20)


class Network(Section):
    allow: tuple[Annotated[Any, _or_else(Mistake.NOT_A_RANGE, allow_entry)], ...] = ()
    public: Domains = ()
    contact: Annotated[str, AfterValidator(_contact)] | None = None
    proxy: Annotated[str, _or_else(Mistake.NOT_A_PROXY, proxy_url)] | None = Field(default=None, repr=False)


def _site(word: str) -> str:
    if not (domain := domain_named(word.strip())):
        raise ValueError(Mistake.NOT_A_SITE())
    return domain


def _not_empty(sites: tuple[str, ...]) -> tuple[str, ...]:
    if not sites:
        raise ValueError(Mistake.NO_SITES())
    return sites


_Sites = tuple[Annotated[str, AfterValidator(_site)], ...]


class PolicySettings(Section):
    """The sites that may never be read or returned, and the only ones that may."""

    deny: _Sites = ()
    only: Annotated[_Sites, AfterValidator(_not_empty)] | None = None

    def tightened_by(self, other: "PolicySettings") -> "PolicySettings":
        """The policy that allows only what both allow."""
        only = other.only if self.only is None else self.only
        if self.only and other.only:
            pairs = ((self.only, other.only), (other.only, self.only))
            only = tuple(
                dict.fromkeys(site for ours, theirs in pairs for site in ours if under(site, theirs))
            )
        return self.model_copy(update={"deny": tuple(dict.fromkeys(self.deny + other.deny)), "only": only})


class Config(Section):
    providers: tuple[ProviderSettings, ...] | None = None
    prefer: Prefer = Field(default_factory=Prefer)
    defaults: Defaults = Field(default_factory=Defaults)
    usage: UsageSettings = Field(default_factory=UsageSettings)
    cache: CacheSettings = Field(default_factory=CacheSettings)
    network: Network = Field(default_factory=Network)
    policy: PolicySettings = Field(default_factory=PolicySettings)
    store: Annotated[str, AfterValidator(_store)] | None = Field(default=None, repr=False)
    credentials: dict[str, str] = Field(default_factory=dict, repr=False)

    @field_validator("providers", mode="before")
    @classmethod
    def _bare_names(cls, entries: Any) -> Any:
        if isinstance(entries, list):
            return [{"name": entry} if isinstance(entry, str) else entry for entry in entries]
        return entries


def validate(model: type[ModelT], data: object, *place: str | int) -> ModelT:
    """`data` as a `model`, or an error naming each mistake's place but no value, which may be a key."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        mistakes = {
            spell_place((*place, *detail["loc"])): _explain(model, detail) for detail in error.errors()[:5]
        }
        if whole := mistakes.get(""):
            raise ConfigError(Mistake.AT(place=Phrase.TOP_LEVEL(), mistake=whole)) from None
        raise ConfigError.at(mistakes) from None


def spell_place(place: Iterable[str | int]) -> str:
    spelled = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:40]}" for step in place)
    return spelled.removeprefix(".")


def _explain(model: type[BaseModel], detail: Any) -> Note:
    if detail["type"] == "extra_forbidden":
        *parents, unknown = detail["loc"]
        for step in parents:
            if isinstance(step, str) and step in model.model_fields:
                model = _model_within(model.model_fields[step].annotation) or model
        return Mistake.UNKNOWN_SETTING(hint=did_you_mean(str(unknown), model.model_fields))
    context = detail.get("ctx", {})
    if kind := _MISTAKES.get(detail["type"]) or _MISTAKES.get(detail["type"].partition("_")[0]):
        return kind(**context)
    raised = getattr(context.get("error"), "args", ())
    if raised and isinstance(raised[0], Note):
        return raised[0]
    return Mistake.BAD_VALUE(why=detail["msg"].removeprefix("Value error, "))


def _model_within(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_within, get_args(annotation))), None)
