"""SerpApi: Google results and the account's searches left."""

from datetime import datetime

from search_failover import (
    GOOGLE_FILTERS,
    AuthFailure,
    Context,
    Hit,
    Options,
    Quota,
    QuotaExhausted,
    Rate,
    SearchEngine,
    SearchRequest,
    Usage,
    dig,
    google_parameters,
    hookimpl,
    http_error,
    json_body,
    objects,
    present,
    site_operators,
    usage_body,
)

API = "https://serpapi.com"


class SerpApi(SearchEngine):
    name = "serpapi"
    position = 170
    key_variable = "SERPAPI_API_KEY"
    key_url = "https://serpapi.com/manage-api-key"
    rates = (Rate(50, 3600),)
    quota = Quota("monthly", 250, rolling=True)
    timeout_ms = 20_000  # It loads Google's page while we wait, and a search that we abandon still counts.
    filters = GOOGLE_FILTERS

    def operators(self, request: SearchRequest, now: datetime) -> str:
        return site_operators(request)

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        fields = present(engine="google", q=request.query, tbm=request.topic and "nws", api_key=context.key)
        response = await context.http.get(
            context.url(f"{API}/search"), params=fields | google_parameters(request, context.now)
        )
        body, status = json_body(response), response.status_code
        if not response.is_success:
            message = body.get("error")
            if status == 429 and "run out of searches" in str(message):
                raise http_error(response, kind=QuotaExhausted)
            raise http_error(
                response, message if status == 400 else None, AuthFailure if status == 403 and body else None
            )
        section = "news_results" if request.topic else "organic_results"
        # An empty answer is a success with an `error`.
        if section not in body and dig(body, "search_metadata", "status") == "Success":
            return []
        return [
            Hit(item.get("link"), item.get("title"), item.get("snippet"), item.get("date"))
            for item in objects(body.get(section))
        ]

    async def usage(self, context: Context[Options]) -> Usage:
        response = await context.http.get(context.url(f"{API}/account.json"), params={"api_key": context.key})
        account = usage_body(response)
        left = float(dig(account, "total_searches_left"))
        return Usage(
            balance=left,
            unit="searches",
            plan=account.get("plan_name"),
            exhausted=left <= 0,
            prepaid=max(0, left),
        )


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [SerpApi()]
