"""Zhipu web search, on BigModel in China or on Z.AI."""

import math
import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pydantic import Field

from search_failover import (
    ANY_FRESHNESS,
    AuthFailure,
    Context,
    EngineError,
    Filters,
    Hit,
    Options,
    QueryLimit,
    Quota,
    QuotaExhausted,
    RateLimited,
    RequestError,
    SearchEngine,
    SearchRequest,
    ServerError,
    dig,
    hookimpl,
    http_error,
    json_body,
    objects,
    present,
    until_midnight,
)

if TYPE_CHECKING:
    import httpx

CHINA_HOST, Z_AI_HOST = "open.bigmodel.cn", "api.z.ai"
Z_AI_BACKEND, SOGOU, QUARK = "search-prime", "search_pro_sogou", "search_pro_quark"
CHINA = timezone(timedelta(hours=8))
NOTHING_FOUND, DAILY_LIMIT, FAIR_USE_BAN = "1703", "1304", "1313"
# HTTP 429 covers money, quota and speed alike, so the code decides.
CODES_OF: dict[type[EngineError], tuple[int, ...]] = {
    AuthFailure: (*range(1000, 1006), 1110, 1111, 1112, 1121, 1220, 1315),
    QuotaExhausted: (1113, 1304, 1308, 1309, 1310, 1311, 1314, *range(1316, 1322)),
    RateLimited: (1302, 1303, 1305, 1313, 1701),
    RequestError: (*range(1210, 1216), 1221, 1222, 1261, 1301),
    ServerError: (500, 1120, 1200, 1230, 1234, 1702),
}
KINDS = {str(code): kind for kind, codes in CODES_OF.items() for code in codes}


class ZhipuOptions(Options):
    search_engine: str | None = Field(default=None, pattern=r"^search[_-]\w+$")
    """`search-prime` is Z.AI's. The default is that under a Z.AI `base_url`, else `search_std`."""


class Zhipu(SearchEngine):
    name = "zhipu"
    position = 30
    key_variable = "ZHIPU_API_KEY"
    key_url = "https://open.bigmodel.cn/usercenter/apikeys"
    opt_in = True
    languages = ("zh",)
    quota = Quota("one_time")
    options = ZhipuOptions
    option_variables = {"search_engine": "ZHIPU_SEARCH_ENGINE"}  # noqa: RUF012
    query_limit = QueryLimit(chars=70)
    filters = Filters(ANY_FRESHNESS, include_domains=1)

    def price_for(self, options: ZhipuOptions) -> float:
        """In dollars, at seven yuan to one. Z.AI's price is not known, and is taken for the dearest."""
        return {"search_std": 0.01, "search_pro": 0.03}.get(options.search_engine or "search_std", 0.05) / 7

    async def search(self, request: SearchRequest, context: Context[ZhipuOptions]) -> list[Hit]:
        on_z_ai = urlsplit(context.base_url or "").hostname == Z_AI_HOST
        backend = context.options.search_engine or (Z_AI_BACKEND if on_z_ai else "search_std")
        if backend == Z_AI_BACKEND and request.freshness:
            context.notes.append(f"zhipu's {Z_AI_BACKEND} may ignore freshness.")
        if backend == QUARK and request.include_domains:
            context.notes.append(f"zhipu's {QUARK} takes no domain, so its results were filtered afterwards.")
        response = await context.http.post(
            _endpoint(context, backend),
            headers={"Authorization": f"Bearer {context.key}"},
            json=_fields(request, backend),
        )
        body = json_body(response)
        code = str(dig(body, "error", "code") or "")
        if code == NOTHING_FOUND:
            return []
        if code or not response.is_success:
            raise _error(response, code, str(dig(body, "error", "message") or ""), context.now)
        results = objects(body.get("search_result"))
        if results and all(item.get("link") == "" for item in results):
            raise ServerError(f"{backend} gave no links; try {SOGOU} as the option search_engine")
        return [
            Hit(item.get("link"), item.get("title"), item.get("content"), item.get("publish_date"))
            for item in results
        ]


def _endpoint(context: Context[ZhipuOptions], backend: str) -> str:
    if context.base_url and context.base_url.endswith("/paas/v4"):  # As Zhipu's manuals write the base.
        return f"{context.base_url}/web_search"
    host = Z_AI_HOST if backend == Z_AI_BACKEND else CHINA_HOST
    return context.url(f"https://{host}/api/paas/v4/web_search")


def _fields(request: SearchRequest, backend: str) -> dict[str, Any]:
    fields = present(
        search_query=request.query,
        search_engine=backend,
        search_intent=None if backend == Z_AI_BACKEND else False,
        search_recency_filter=request.freshness and f"one{request.freshness.title()}",
    )
    if backend == QUARK:  # It takes neither a count nor a domain; core enforces both.
        return fields
    step = 10 if backend == SOGOU else 1
    count = math.ceil(request.max_results / step) * step
    return fields | present(count=count, search_domain_filter="".join(request.include_domains))


def _error(response: "httpx.Response", code: str, message: str, now: datetime) -> EngineError:
    cooldown = {DAILY_LIMIT: until_midnight(now, 8), FAIR_USE_BAN: 86400}.get(code)
    kind = KINDS.get(code)
    detail = f"{code} {message}" if kind is RequestError else code
    return http_error(response, detail, kind, retry_after=_until_reset(message, now), cooldown=cooldown)


def _until_reset(message: str, now: datetime) -> float | None:
    """The wait for a reset time named in a message, which is Chinese time even in English."""
    if named := re.search(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", message):
        with suppress(ValueError):
            wait = (datetime.fromisoformat(named[0]).replace(tzinfo=CHINA) - now).total_seconds()
            return wait if wait > 0 else None
    return None


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [Zhipu()]
