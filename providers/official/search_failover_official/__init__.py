"""DeepSeek's own search: the Search API, or by option a model turn on the Messages route."""

import re
from dataclasses import replace
from datetime import date, datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from search_failover import (
    ANY_FRESHNESS,
    AuthFailure,
    Context,
    Filters,
    Hit,
    Options,
    QueryLimit,
    Quota,
    QuotaExhausted,
    Rate,
    SearchEngine,
    SearchRequest,
    ServerError,
    Usage,
    date_operators,
    dig,
    hookimpl,
    http_error,
    json_body,
    objects,
    site_operators,
    usage_body,
)
from search_failover_official.messages import read_hits

if TYPE_CHECKING:
    import httpx

API = "https://api.deepseek.com"
CHINA = timezone(timedelta(hours=8))
PASSAGE_MARKERS = re.compile(r"(?:#\d+){1,8}$")


class OfficialOptions(Options):
    route: Literal["search", "messages"] = "search"
    model: str = Field(default="deepseek-flash", min_length=1)
    max_uses: int = Field(default=5, ge=1, le=20)


class Official(SearchEngine):
    name = "official"
    aliases = ("deepseek",)
    position = 900
    key_variable = "DEEPSEEK_API_KEY"
    key_url = "https://platform.deepseek.com/api_keys"
    last_resort = True
    basic = True
    rates = (Rate(4, 1),)
    quota = Quota("daily", 200)
    price = 0.00075  # The Messages route also bills tokens, which this leaves out.
    options = OfficialOptions
    query_limit = QueryLimit(chars=128)
    filters = Filters(
        ANY_FRESHNESS, include_domains=20, exclude_domains=20, after=True, before=True, language=("zh", "en")
    )

    def filters_for(self, request: SearchRequest, keyed: bool) -> Filters:
        # Its operator rules other languages out, which a guess from the query's script should not.
        return self.filters if request.language else replace(self.filters, language=())

    def timeout_for(self, options: OfficialOptions) -> int | None:
        return 60_000 if options.route == "messages" else None

    def operators(self, request: SearchRequest, now: datetime) -> str:
        language = request.language and f"lang:{request.language}"
        return " ".join(filter(None, (site_operators(request), date_operators(request, now), language)))

    async def search(self, request: SearchRequest, context: Context[OfficialOptions]) -> list[Hit]:
        if context.options.route == "messages":
            return await self._ask_model(request, context)
        response = await context.http.post(
            context.url(f"{API}/v1/tools/search"),
            headers=_bearer(context),
            json={"query": request.query, "count": request.max_results},
        )
        return [_hit(item) for item in objects(_read(response).get("results"))]

    async def _ask_model(self, request: SearchRequest, context: Context[OfficialOptions]) -> list[Hit]:
        response = await context.http.post(
            context.url(f"{API}/anthropic/v1/messages"),
            headers={**_bearer(context), "x-api-key": context.key, "anthropic-version": "2023-06-01"},
            json={
                "model": context.options.model,
                "max_tokens": 4096,
                "thinking": {"type": "disabled"},
                "messages": [{"role": "user", "content": f"Search the web for: {request.query}"}],
                "tools": [
                    {
                        "type": "web_search_20250305",
                        "name": "web_search",
                        "max_uses": context.options.max_uses,
                    }
                ],
            },
        )
        if request.freshness or request.after or request.before:
            context.notes.append("official's Messages route may ignore freshness and dates.")
        return read_hits(_read(response))

    async def usage(self, context: Context[OfficialOptions]) -> Usage:
        body = usage_body(
            await context.http.get(context.url(f"{API}/user/balance"), headers=_bearer(context))
        )
        rows = objects(body.get("balance_infos"))
        if not rows:
            raise ServerError("invalid_response")
        balance, currency = max((float(row["total_balance"]), str(row["currency"])) for row in rows)
        # An account can read 0 and still search, so only credit is believed.
        in_credit = balance > 0 and body.get("is_available") is True
        return Usage(balance=balance, unit=currency, exhausted=False if in_credit else None)


def _bearer(context: Context[OfficialOptions]) -> dict[str, str]:
    return {"Authorization": f"Bearer {context.key}"}


def _read(response: "httpx.Response") -> dict[str, Any]:
    body = json_body(response)
    if response.is_success:
        return body
    if response.status_code in (401, 403):  # The message repeats the end of the key.
        raise http_error(response, kind=AuthFailure if body or response.status_code == 401 else None)
    message = dig(body, "error", "message") or body.get("error")
    if "credit balance is too low" in str(message):
        raise http_error(response, "the balance is too low", QuotaExhausted)
    raise http_error(response, message, cooldown=2 if response.status_code == 429 else None)


def _hit(item: dict[str, Any]) -> Hit:
    url, snippet = item.get("url"), item.get("snippet")
    return Hit(
        PASSAGE_MARKERS.sub("", url) if isinstance(url, str) else None,
        item.get("title"),
        snippet if isinstance(snippet, str) and snippet.strip() else item.get("summary"),
        _day_in_china(item.get("date")),
    )


def _day_in_china(stamp: Any) -> date | None:
    """Dates are midnight in China, written in UTC, so as written they are a day early."""
    try:
        moment = datetime.fromisoformat(stamp)
        return (moment.astimezone(CHINA) if moment.tzinfo else moment).date()
    except (TypeError, ValueError, OverflowError):
        return None


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [Official()]
