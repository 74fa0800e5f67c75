"""The settings page's API. Only `reveal` ever answers with a key, and none sends the config itself."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from search_failover import CallFailed, ConfigError, FetchReply, Gateway, GatewayError, SearchReply, Status
from search_failover.hosting import KeyCheck
from search_failover_hosts.accounts.keeping import (
    check_new_key,
    engine_taking_keys,
    key_file,
    status_despite_config,
    usage_waits,
)
from search_failover_hosts.ui import views
from search_failover_hosts.ui.addresses import readings
from search_failover_hosts.ui.looks import Looks
from search_failover_hosts.ui.settings import ORDER, Change, Conflict, SettingsFile, rearranged, values
from search_failover_hosts.ui.views import Json, plain

Body = TypeVar("Body", bound=BaseModel)
_PAGES_READ = 3


class _Nothing(BaseModel):
    pass


class _Account(BaseModel):
    engine: str
    label: str


class _NewAccount(_Account):
    key: str
    check: bool = True


class _AccountEdit(_NewAccount):
    new_label: str


class _Test(_Account):
    spend: bool = False


class _Retry(BaseModel):
    engine: str
    label: str | None = None
    counts: bool = False


class _Address(BaseModel):
    engine: str
    address: str | None
    check: bool = True


class _Changes(BaseModel):
    changes: dict[str, Change]


class _Preview(_Changes):
    move: tuple[Literal["search", "fetch", "social"], str, str] | None = None
    """A role, an engine, and the engine whose place it takes."""


class _Trial(BaseModel):
    query: str
    provider: str | None = None
    read: bool = False
    format: str | None = None


class Api:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._file = SettingsFile(gateway)
        self.looks_file = gateway.locations.ledger.with_name("page.json")

    def routes(self) -> list[Route]:
        return [
            _route("state", _Nothing, lambda _: self._state()),
            _route("refresh", _Nothing, self._refresh),
            _route("preview", _Preview, self._preview),
            _route("settings", _Changes, self._save),
            _route("address", _Address, self._set_address, slow=True),
            _route("retry", _Retry, self._retry),
            _route("accounts/add", _NewAccount, self._add, slow=True),
            _route("accounts/edit", _AccountEdit, self._edit, slow=True),
            _route("accounts/remove", _Account, self._remove),
            _route("accounts/reveal", _Account, self._reveal),
            _route("accounts/test", _Test, self._test),
            _route("search", _Trial, self._search),
            _route("fetch", _Trial, self._fetch),
            _route("looks", Looks, self._remember),
        ]

    async def _state(self, check: KeyCheck | None = None) -> Json:
        state = await views.state(self._gateway, self._file)
        return state | {"check": check and {"verdict": check.verdict, "outcome": check.outcome}}

    async def _refresh(self, body: _Nothing) -> Json:
        """Also says which accounts were asked, which will be asked `later`, and which cannot be."""
        before = await status_despite_config(self._gateway)
        after = await status_despite_config(self._gateway, refresh=True)
        waits, earlier, now = usage_waits(before), _asked_at(before), _asked_at(after)
        asked = [account for account, moment in now.items() if moment != earlier.get(account, 0)]
        unasked = [account for account in now if account not in asked]
        return await self._state() | {
            "asked": _names(asked),
            "later": [_names([it])[0] | {"in_s": waits[it]} for it in unasked if it in waits],
            "unasked": _names([it for it in unasked if it not in waits]),
        }

    async def _preview(self, body: _Preview) -> Json:
        """The engines' rows as they would be once the changes were saved, and then a move made."""
        saved = self._file.read()
        draft = rearranged(saved, body.changes)
        if body.move:
            draft = rearranged(saved, body.changes | {ORDER: Change(was=None, now=draft.moved(*body.move))})
        settings = values(saved) | {place: it.now for place, it in body.changes.items() if it.now is None}
        return {"order": draft.order, "rows": views.rows(draft, settings)}

    async def _save(self, body: _Changes) -> Json:
        await self._file.save(body.changes)
        return await self._state()

    async def _set_address(self, body: _Address) -> Json:
        """Saves the first reading of the address that answers. If none does, `failure` says why."""
        engine, failures = body.engine, []
        is_free = not any(it.key_variable for it in self._gateway.engines if it.name == engine)
        for address in [None] if body.address is None else readings(body.address.strip()):
            if address and body.check and is_free and (step := await self._file.try_address(engine, address)):
                failures.append(step)
                continue
            await self._file.set_address(engine, address)
            return await self._state()
        return await self._state() | {"failure": views.trail_step(failures[0])}

    async def _retry(self, body: _Retry) -> Json:
        await self._gateway.reset(body.engine, label=body.label, counts=body.counts)
        check = await self._gateway.check_account(body.engine, body.label) if body.label else None
        return await self._state(check)

    async def _add(self, body: _NewAccount) -> Json:
        engine = engine_taking_keys(self._gateway, body.engine).name
        check = await check_new_key(self._gateway, engine, body.key) if body.check else None
        await asyncio.to_thread(key_file(self._gateway).add, engine, body.key, body.label.strip())
        return await self._state(check)

    async def _edit(self, body: _AccountEdit) -> Json:
        key = body.key.strip()
        check = await check_new_key(self._gateway, body.engine, key) if key and body.check else None
        await asyncio.to_thread(
            key_file(self._gateway).edit, body.engine, body.label, new_label=body.new_label, new_key=key
        )
        return await self._state(check)

    async def _remove(self, body: _Account) -> Json:
        await asyncio.to_thread(key_file(self._gateway).remove, body.engine, body.label)
        return await self._state()

    async def _reveal(self, body: _Account) -> Json:
        return {"key": key_file(self._gateway).find(body.engine, body.label).key}

    async def _test(self, body: _Test) -> Json:
        return await self._state(await self._gateway.check_account(body.engine, body.label, spend=body.spend))

    async def _search(self, body: _Trial) -> Json:
        read = _PAGES_READ if body.read else 0
        return await _tried(
            self._gateway.search(body.query, provider=body.provider, read=read, use_cache=False)
        )

    async def _fetch(self, body: _Trial) -> Json:
        return await _tried(
            self._gateway.fetch(body.query, provider=body.provider, format=body.format, use_cache=False)
        )

    async def _remember(self, looks: Looks) -> Json:
        looks.save(self.looks_file)
        return {}


def _asked_at(status: Status) -> dict[tuple[str, str], float]:
    return {
        (provider.name, account.label): account.usage_asked_at
        for provider in status.providers
        for account in provider.accounts
        if account.origin != "keyless"
    }


def _names(accounts: list[tuple[str, str]]) -> list[Json]:
    return [{"engine": engine, "label": label} for engine, label in accounts]


async def _unless_abandoned(request: Request, work: Awaitable[Json]) -> Json:
    """Cancels `work` if the page hangs up first, as it does when its dialog is cancelled."""
    working, hung_up = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, hung_up], return_when=asyncio.FIRST_COMPLETED)
        return working.result() if working.done() else {}
    finally:
        working.cancel()
        hung_up.cancel()


async def _tried(call: Awaitable[SearchReply | FetchReply]) -> Json:
    try:
        return views.trial(await call, failed=False)
    except CallFailed as failure:
        return views.trial(failure.reply, failed=True)


def _route(
    name: str, shape: type[Body], answer: Callable[[Body], Awaitable[Json]], *, slow: bool = False
) -> Route:
    """A `slow` route asks a provider before it saves, and saves nothing if the user cancels meanwhile."""

    async def endpoint(request: Request) -> JSONResponse:
        try:
            body = shape.model_validate_json(await request.body())
        except ValidationError:  # Its text would repeat the input, which may hold a key.
            return JSONResponse({}, 400)
        try:
            return JSONResponse(await (_unless_abandoned(request, answer(body)) if slow else answer(body)))
        except Conflict as conflict:
            return JSONResponse({"theirs": conflict.theirs}, 409)
        except GatewayError as error:
            places = error.places if isinstance(error, ConfigError) else {}
            return JSONResponse(plain({"note": error.note, "places": places}), 422)

    return Route(f"/api/{name}", endpoint, methods=["POST"])
