"""Perplexity's Search API, which gives ranked pages and no written answer."""

from search_failover import (
    ANY_FRESHNESS,
    Context,
    Filters,
    Hit,
    Options,
    Quota,
    QuotaExhausted,
    SearchEngine,
    SearchRequest,
    day_after,
    dig,
    hookimpl,
    http_error,
    json_body,
    objects,
    present,
)

ENDPOINT = "https://api.perplexity.ai/search"
CHARS_A_TOKEN = 4


class Perplexity(SearchEngine):
    name = "perplexity"
    position = 180
    key_variable = "PERPLEXITY_API_KEY"
    key_url = "https://console.perplexity.ai"
    opt_in = True
    price = 0.005
    quota = Quota("daily", 200)  # There is no free allowance, and this is $1.
    filters = Filters(
        ANY_FRESHNESS,
        include_domains=20,
        exclude_domains=20,
        after=True,
        before=True,
        country=True,
        language=True,
    )

    def filters_for(self, request: SearchRequest, keyed: bool) -> Filters:
        return self.filters.with_one_list(request)

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        fields = present(
            query=request.query,
            max_results=request.max_results,
            # Without a cap it returns the most text, at the highest price.
            max_tokens_per_page=context.snippet_chars(request) // CHARS_A_TOKEN,
            search_domain_filter=[*request.include_domains, *(f"-{it}" for it in request.exclude_domains)],
            search_recency_filter=request.freshness,
            search_after_date_filter=request.after and f"{request.after:%m/%d/%Y}",
            search_before_date_filter=request.before and f"{day_after(request.before):%m/%d/%Y}",
            country=request.country,
            search_language_filter=request.language and [request.language],
        )
        response = await context.http.post(
            context.url(ENDPOINT), headers={"Authorization": f"Bearer {context.key}"}, json=fields
        )
        body = json_body(response)
        if not response.is_success:
            kind = dig(body, "error", "type")
            # Spent credit is a 401 too.
            is_spent = kind == "insufficient_quota" or "exceeded your current quota" in response.text
            detail = dig(body, "error", "message") if response.status_code in (400, 422) else kind
            raise http_error(response, detail, QuotaExhausted if is_spent else None)
        return [
            Hit(item.get("url"), item.get("title"), item.get("snippet"), item.get("date"))
            for item in objects(body.get("results"))
        ]


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [Perplexity()]
