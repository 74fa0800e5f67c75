"""The one way in for every HTTP request: past the guards, then to MCP, an API or the metrics."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST
from pydantic_core import to_json
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from search_failover import ConfigError, Gateway, GatewayError
from search_failover_hosts.server.access import ANYONE, Access, Caller, offered_tokens
from search_failover_hosts.server.apis import Api, firecrawl, native, searxng, tavily
from search_failover_hosts.server.calls import ConcurrencyLimit, RequestContext
from search_failover_hosts.server.endpoint import Endpoint
from search_failover_hosts.server.errors import STATUSES, ApiError, ErrorCode
from search_failover_hosts.server.handlers import REQUEST_CONTEXT, SMART_HEADER, Handlers, smart_from
from search_failover_hosts.server.loops import refuse_a_loop
from search_failover_hosts.server.metrics import Metrics
from search_failover_hosts.server.parsing import read_body, read_fields, split_path
from search_failover_hosts.web_guard import MAX_REQUEST_BYTES, why_foreign

log = logging.getLogger(__name__)
_COMPATIBLE_APIS = {api.prefix: api for api in (searxng.API, tavily.API, firecrawl.API)}
_OTHER_METHODS = {"/mcp": ("POST",), "/healthz": ("GET", "HEAD"), "/metrics": ("GET", "HEAD")}
_TOKEN_FIELDS = ("api_key", "token")
# A body that may hold the token is read before it is known who sent it.
_MAX_UNAUTHENTICATED_BYTES = 64_000
_PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


class _Request:
    """An ASGI request. Its `scope` no longer has any token that came in the address."""

    def __init__(self, scope: Scope, receive: Receive) -> None:
        self.method: str = scope["method"]
        self.headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        self.query_string: bytes = scope["query_string"]
        self.token_in_path, self.path = split_path(scope["raw_path"])
        self.scope = {**scope, "path": self.path, "raw_path": self.path.encode(), "query_string": b""}
        self.receive = receive
        self._fields: dict[str, Any] | None = None

    def expect(self, methods: tuple[str, ...]) -> None:
        if self.method not in methods:
            raise ApiError(
                ErrorCode.WRONG_METHOD, f"Use {' or '.join(methods)}.", {"Allow": ", ".join(methods)}
            )

    async def fields(self, most_bytes: int = MAX_REQUEST_BYTES) -> Mapping[str, Any]:
        if self._fields is None:
            body = await read_body(self.receive, self.headers, most_bytes)
            self._fields = read_fields(self.query_string, body, self.headers.get("content-type", ""))
        return self._fields


class Service:
    """An ASGI app. `loopback` says that it is bound there."""

    def __init__(
        self,
        gateway: Gateway,
        access: Access,
        metrics: Metrics,
        *,
        loopback: bool,
        smart: bool | None,
        max_calls: int,
    ) -> None:
        self._gateway = gateway
        self._access = access
        self._metrics = metrics
        self._loopback = loopback
        self._smart = smart
        self._limit = ConcurrencyLimit(max_calls)
        self._mcp = Endpoint(Handlers(lambda: gateway, smart=smart).server(), self._limit)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._mcp.live(receive, send)
            return
        request = _Request(scope, receive)
        root = "/" + request.path.split("/", 2)[1]
        api = None if request.path in _OTHER_METHODS else _COMPATIBLE_APIS.get(root, native.API)
        smart = smart_from(self._smart, request.headers.get(SMART_HEADER))
        context = RequestContext(self._gateway, api.name if api else root[1:], smart)
        try:
            context.caller = await self._authenticate(request, api)
            if api:
                response = await self._serve_api(request, api, context)
            else:
                response = await self._serve_other(request, context, send)
        except GatewayError as error:
            context.log_error(refusal := ApiError.of(error))
            response = _error_response(refusal, api)
        if response:
            await response(scope, receive, send)

    async def _authenticate(self, request: _Request, api: Api | None) -> Caller:
        headers = request.headers
        caller = self._access.caller(offered_tokens(headers, request.query_string, request.token_in_path))
        if why := why_foreign(
            headers, loopback=self._loopback, any_local_origin=True, tokenless=caller is ANYONE
        ):
            raise ApiError(ErrorCode.FOREIGN, why)
        if request.path == "/healthz":
            return ANYONE
        if api and not caller:
            with suppress(ApiError):
                caller = self._access.caller(
                    map((await request.fields(_MAX_UNAUTHENTICATED_BYTES)).get, _TOKEN_FIELDS)
                )
        if not caller:
            raise self._access.refusal()
        return caller

    async def _serve_api(self, request: _Request, api: Api, context: RequestContext) -> Response | None:
        """The API's response, or None if the client has hung up."""
        refuse_a_loop(request.headers.get("user-agent", ""), api, self._gateway)
        if not (route := api.routes.get(request.path.removeprefix(api.prefix))):
            raise ApiError(ErrorCode.NO_SUCH_PATH, api.not_found)
        request.expect(route.methods)
        sent = {name: value for name, value in (await request.fields()).items() if name not in _TOKEN_FIELDS}
        with self._limit.admitted(request.receive):
            try:
                return _json(await route.answer(context, sent))
            except GatewayError:
                raise
            except Exception as error:
                log.exception("The %s API failed", api.name)
                raise ApiError(
                    ErrorCode.INTERNAL, f"It failed inside the gateway ({type(error).__name__})."
                ) from None
        return None

    async def _serve_other(self, request: _Request, context: RequestContext, send: Send) -> Response | None:
        """The response for a path outside the APIs, or None if MCP has already sent it."""
        request.expect(_OTHER_METHODS[request.path])
        if request.path == "/healthz":
            return PlainTextResponse("ok")
        if request.path == "/metrics":
            return Response(await self._scrape(), media_type=CONTENT_TYPE_LATEST)
        body = await read_body(request.receive, request.headers, MAX_REQUEST_BYTES)
        await self._mcp.serve({**request.scope, REQUEST_CONTEXT: context}, body, request.receive, send)
        return None

    async def _scrape(self) -> bytes:
        try:
            # With smart search off, status starts no usage look-ups.
            status = await self._gateway.status(smart=False)
        except ConfigError:
            status = None
        return self._metrics.render(status, in_flight=self._limit.in_flight, refused=self._limit.refused)


def _json(value: object, status: int = 200, headers: Mapping[str, str] = _PRIVATE) -> Response:
    return Response(to_json(value, by_alias=True, exclude_none=True), status, headers, "application/json")


def _error_response(refusal: ApiError, api: Api | None) -> Response:
    status, headers = STATUSES[refusal.code], _PRIVATE | refusal.headers
    if not api:
        return PlainTextResponse(str(refusal), status, headers)
    return _json(api.error(refusal), api.statuses.get(refusal.code, status), headers)
