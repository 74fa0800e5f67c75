"""Our own JSON API: the tools' arguments in, and their replies out."""

from functools import partial

from search_failover import CallFailed, FetchReply, InvalidRequest, SearchReply, Status
from search_failover.hosting import FETCH, SEARCH, Tool, in_words
from search_failover_hosts.server.apis import GET, GET_OR_POST, Api, Fields, Route
from search_failover_hosts.server.apis.openapi import document
from search_failover_hosts.server.calls import RequestContext
from search_failover_hosts.server.errors import ApiError, ErrorCode
from search_failover_hosts.server.handlers import smart_from

_FIRECRAWL_FIELDS = {"origin", "scrapeOptions", "tbs", "ignoreInvalidURLs"}


async def _call(tool: Tool, context: RequestContext, sent: Fields) -> SearchReply | FetchReply:
    subject, options, ignored = tool.sort(sent, from_model=False)
    # A model may be given this API, so the argument can only switch smart search off.
    if smart_from(options.pop("smart", None)) is False:
        options["smart"] = False
    try:
        reply = await context.call(tool, subject, options)
    except CallFailed as failure:
        failure.reply.meta.add_notes(ignored)
        raise
    except InvalidRequest as error:
        raise InvalidRequest(in_words([error.note, *ignored]) or "") from None
    if ignored:
        reply.meta.add_notes(ignored)
    return reply


async def _search(context: RequestContext, sent: Fields) -> SearchReply | FetchReply:
    # Firecrawl's old API had this path too. Its clients would spend a search, and then fail on the reply.
    if not _FIRECRAWL_FIELDS.isdisjoint(sent):
        why = "This is a request for Firecrawl's v1 API. Use a client of its v2 API, which is served at /v2."
        raise ApiError(ErrorCode.NOT_OFFERED, why)
    return await _call(SEARCH, context, sent)


async def _no_sse(context: RequestContext, sent: Fields) -> object:
    why = "This server does not have MCP's old SSE transport. Choose Streamable HTTP, with the path /mcp."
    raise ApiError(ErrorCode.NO_SUCH_PATH, why)


async def _status(context: RequestContext, sent: Fields) -> Status:
    return await context.status(smart=context.smart)


async def _describe(context: RequestContext, sent: Fields) -> object:
    return document()


def _error(refusal: ApiError) -> object:
    trail: dict[str, object] = {"meta": refusal.reply.meta} if refusal.reply else {}
    if isinstance(refusal.reply, FetchReply) and refusal.reply.more:
        trail["more"] = refusal.reply.more
    return {"error": str(refusal), "code": refusal.code, **trail}


API = Api(
    "v1",
    "",
    {
        "/v1/search": Route(GET_OR_POST, _search),
        "/v1/fetch": Route(GET_OR_POST, partial(_call, FETCH)),
        "/v1/status": Route(GET, _status),
        "/sse": Route(GET_OR_POST, _no_sse),
        "/mcp/sse": Route(GET_OR_POST, _no_sse),
        "/openapi.json": Route(GET, _describe),
        "/v1/openapi.json": Route(GET, _describe),
    },
    "There is no such path. This server has /mcp, /v1/search, /v1/fetch, /v1/status and /openapi.json; "
    "and for other services' clients /searxng, /tavily and Firecrawl's /v2.",
    _error,
)
