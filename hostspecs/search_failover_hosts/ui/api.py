"""What the page may ask. Only `reveal` ever answers with a key, and none sends the config itself."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from search_failover import CallFailed, ConfigError, Engine, Gateway, GatewayError, SearchReply
from search_failover.hosting import how_to_install, variable
from search_failover_hosts.accounts.catalogue import not_installed
from search_failover_hosts.accounts.keeping import engine_taking_keys, key_file, status_despite_config
from search_failover_hosts.ui.settings import PROVIDERS_VARIABLE, Change, SettingsFile, fields

Json = dict[str, Any]
Body = TypeVar("Body", bound=BaseModel)


class _Nothing(BaseModel):
    pass


class _Account(BaseModel):
    engine: str
    label: str


class _NewAccount(_Account):
    key: str


class _AccountEdit(_NewAccount):
    new_label: str


class _Changes(BaseModel):
    changes: dict[str, Change]


class _Search(BaseModel):
    query: str
    provider: str | None = None


class Api:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._keys = key_file(gateway)
        self._settings = SettingsFile(gateway)
        self._facts: Json = {
            "engines": {engine.name: _describe(engine) for engine in gateway.engines},
            "extras": {
                extra.name: str(how_to_install(extra.name)) for extra in not_installed(gateway.engines)
            },
            "fields": fields(),
        }

    def routes(self) -> list[Route]:
        return [
            _route("state", _Nothing, lambda _: self._state()),
            _route("refresh", _Nothing, lambda _: self._state(refresh=True)),
            _route("settings", _Changes, self._save),
            _route("accounts/add", _NewAccount, self._add),
            _route("accounts/edit", _AccountEdit, self._edit),
            _route("accounts/remove", _Account, self._remove),
            _route("accounts/reveal", _Account, self._reveal),
            _route("search", _Search, self._search),
        ]

    async def _state(self, *, refresh: bool = False) -> Json:
        status = await status_despite_config(self._gateway, refresh=refresh)
        try:
            settings = await self._settings.read()
        except ConfigError as error:
            settings, status.config.error = None, status.config.error or str(error)
        overlay = self._gateway.locations.project_config
        overrides = [
            variable(os.environ, PROVIDERS_VARIABLE) and PROVIDERS_VARIABLE,
            overlay and overlay.exists() and str(overlay.absolute()),
        ]
        return {
            **self._facts,
            "status": status.model_dump(mode="json", exclude_none=True, exclude={"uptime_s"}),
            "settings": settings,
            "config_file": str(self._gateway.locations.config),
            "overrides": list(filter(None, overrides)),
        }

    async def _save(self, body: _Changes) -> Json:
        await self._settings.save(body.changes)
        return await self._state()

    async def _add(self, body: _NewAccount) -> Json:
        engine = engine_taking_keys(self._gateway, body.engine)
        await asyncio.to_thread(self._keys.add, engine.name, body.key, body.label.strip())
        return await self._state()

    async def _edit(self, body: _AccountEdit) -> Json:
        await asyncio.to_thread(
            self._keys.edit, body.engine, body.label, new_label=body.new_label, new_key=body.key.strip()
        )
        return await self._state()

    async def _remove(self, body: _Account) -> Json:
        await asyncio.to_thread(self._keys.remove, body.engine, body.label)
        return await self._state()

    async def _reveal(self, body: _Account) -> Json:
        return {"key": self._keys.find(body.engine, body.label).key}

    async def _search(self, body: _Search) -> Json:
        try:
            reply = await self._gateway.search(body.query, provider=body.provider, use_cache=False)
            failed = False
        except CallFailed as failure:
            assert isinstance(failure.reply, SearchReply)
            reply, failed = failure.reply, True
        steps = [*reply.meta.fallback_chain, *filter(None, [reply.meta.winner])]
        return {
            **reply.model_dump(mode="json", exclude_none=True),
            "failed": failed,
            "trail": [{**step.model_dump(), "startedMs": step.started_ms} for step in steps],
        }


def _describe(engine: Engine) -> Json:
    return {
        "takes_key": bool(engine.key_variable),
        "key_url": engine.key_url,
        "opt_in": engine.opt_in,
        "last_resort": engine.last_resort,
    }


def _route(name: str, shape: type[Body], answer: Callable[[Body], Awaitable[Json]]) -> Route:
    async def endpoint(request: Request) -> JSONResponse:
        try:
            body = shape.model_validate_json(await request.body())
        except ValidationError:  # Its text would repeat the input, which may hold a key.
            return JSONResponse({"message": "The request is malformed."}, 400)
        try:
            return JSONResponse(await answer(body))
        except GatewayError as error:
            mistakes = error.mistakes if isinstance(error, ConfigError) else {}
            return JSONResponse({"message": str(error), "mistakes": mistakes}, 422)

    return Route(f"/api/{name}", endpoint, methods=["POST"])
