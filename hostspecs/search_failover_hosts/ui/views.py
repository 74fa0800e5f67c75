"""The data that the API sends to the page, which does the wording. It holds no key or password."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import date
from typing import Any

from pydantic import BaseModel

from search_failover import ConfigError, Engine, FetchReply, Gateway, Image, SearchReply, Step
from search_failover.hosting import Note
from search_failover_hosts.accounts.catalogue import not_installed
from search_failover_hosts.accounts.checkup import without_credentials
from search_failover_hosts.accounts.keeping import status_despite_config
from search_failover_hosts.accounts.verdict import verdict_on
from search_failover_hosts.install import dsh
from search_failover_hosts.install.advice import how_to_install
from search_failover_hosts.install.specs import HOSTS
from search_failover_hosts.notes import code_of
from search_failover_hosts.ui.arrangement import Arrangement
from search_failover_hosts.ui.history import history
from search_failover_hosts.ui.settings import SettingsFile, fields, values

Json = dict[str, Any]


def plain(value: object) -> Any:
    """As JSON, with the typed fields that a model's own JSON leaves out."""
    if isinstance(value, Note):
        facts = {name: plain(fact) for name, fact in value.facts.items()}
        return {"kind": code_of(value.kind), "facts": facts, "text": str(value)}
    if isinstance(value, Image):
        return value.model_dump(mode="json")
    if isinstance(value, BaseModel | Mapping):
        return {name: plain(item) for name, item in dict(value).items() if item is not None}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    return value.isoformat() if isinstance(value, date) else value


async def state(gateway: Gateway, file: SettingsFile) -> Json:
    status = await status_despite_config(gateway)
    try:
        saved = file.read()
    except ConfigError as error:
        saved, status.config.mistake = None, status.config.mistake or error.note
    engines, verdict = gateway.engines, verdict_on(status)
    view = {
        "status": status,
        "verdict": plain(verdict) | {"level": verdict.level},
        # The first of a provider's engines speaks for it.
        "engines": {engine.name: _facts(engine, saved) for engine in reversed(engines)},
        "extras": {extra.name: how_to_install(extra.name) for extra in not_installed(engines)},
        "hosts": sorted([*(host.name for host in HOSTS), dsh.NAME]),
        "history": await history(gateway),
        "fields": fields(),
        "settings": saved and values(saved),
        "rows": saved and rows(saved, values(saved)),
        "config_file": str(gateway.locations.config),
    }
    return dict(plain(view))


def rows(arrangement: Arrangement, settings: Mapping[str, Any]) -> Json:
    return {
        role: list(map(asdict, arrangement.rows(role, settings[f"prefer.{role}"])))
        for role in ("search", "fetch", "social")
    }


def trial(reply: SearchReply | FetchReply, *, failed: bool) -> Json:
    steps = [*reply.meta.fallback_chain, *filter(None, [reply.meta.winner])]
    return {**plain(reply), "failed": failed, "trail": list(map(trail_step, steps))}


def trail_step(step: Step) -> Json:
    detail = (step.detail or "").removeprefix(f"http_{step.status}").strip()
    return {**plain(step), "reason": step.reason, "skipped": step.skipped, "detail": detail}


def _facts(engine: Engine, saved: Arrangement | None) -> Json:
    entries = saved.config.providers or () if saved else ()
    address = next((it.base_url for it in entries if saved and saved.name_in(it.name) == engine.name), None)
    return {
        "takes_key": bool(engine.key_variable),
        "key_url": engine.key_url,
        "takes_address": bool(engine.base_url_variable),
        "address": without_credentials(address) if address and engine.base_url_variable else None,
        "allowance": {"period": engine.quota.type, "limit": engine.quota.limit},
        "opt_in": engine.opt_in,
        "last_resort": engine.last_resort,
    }
