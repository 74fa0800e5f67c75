from ..messages import Reply
from ..provider import Provider
from ..rules import boolean, host, integer, list_of, one_of, pattern, shape, text, web_url
from ..tools import FIREWALL, ToolServer, result, rpc_error, stream

LIMIT = "You've hit the free MCP rate limit. Sign up for a key to continue."
MOMENT = pattern(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
PAGE_ERRORS = {
    "page_not_found": {"tag": "CRAWL_NOT_FOUND", "httpStatusCode": 404},
    "page_blocked": {"tag": "SOURCE_NOT_AVAILABLE", "httpStatusCode": 403},
    "page_timeout": {"tag": "CRAWL_LIVECRAWL_TIMEOUT", "httpStatusCode": 504},
}


def error(status, tag, message):
    return Reply(status, {"requestId": "simulated", "error": message, "tag": tag})


def switch_or_bound(value):
    return boolean(value) or shape(maxCharacters=integer(1))(value)


class Exa(ToolServer, Provider):
    key_format = "{0:.8}-{1:.4}-4000-8000-{1:.12}"
    routes = {("POST", "/search"): "search", ("POST", "/contents"): "fetch"}
    tools = {"web_search_advanced_exa": "search", "web_fetch_exa": "fetch"}
    errors = {
        "auth_failure": error(401, "INVALID_API_KEY", "Invalid API key"),
        "quota_exhausted": error(
            402, "NO_MORE_CREDITS", "You have exceeded your credits limit. Please top up."
        ),
        "rate_limited": error(429, "RATE_LIMIT_EXCEEDED", "You've exceeded your rate limit."),
        "server_error": error(500, "INTERNAL_ERROR", "Internal error"),
        "request_error": error(400, "INVALID_REQUEST_BODY", "Invalid request body"),
    }
    keyless_errors = {
        "auth_failure": FIREWALL,
        "quota_exhausted": Reply(429, rpc_error(LIMIT), {"Retry-After": 30_000}),
        "rate_limited": stream(result(LIMIT, _meta={"ai.exa/rateLimited": True})),
        "rate_limited as an error": stream(result(LIMIT, isError=True)),
        "rate_limited with its status": Reply(429, rpc_error(LIMIT), {"Retry-After": 1}),
    }

    def authenticate(self, request):
        request.key = request.headers.get("x-api-key") or request.bearer
        return (
            super().authenticate(request)
            if request.key or self.is_keyless(request)
            else error(402, "X402_PAYMENT_REQUIRED", "Payment required")
        )

    def invalid(self, problem):
        return error(400, "INVALID_REQUEST_BODY", problem)

    def search(self, request):
        if keyless := self.is_keyless(request):
            self.require(request.params.get("tools") == "web_search_advanced_exa", "the tool is not enabled")
            sizes = dict.fromkeys(("highlightsMaxCharacters", "textMaxCharacters"), integer(1))
            texts = {"enableHighlights": boolean, **sizes}
        else:
            texts = {"contents": shape(highlights=switch_or_bound, text=switch_or_bound)}
        fields = self.check(
            self.arguments(request) if keyless else request.json,
            required=["query"],
            query=text(),
            numResults=integer(1, 100),
            type=one_of("auto", "fast", "neural"),
            category=one_of("news"),
            startPublishedDate=MOMENT,
            endPublishedDate=MOMENT,
            includeDomains=list_of(host, 1200),
            excludeDomains=list_of(host, 1200),
            userLocation=pattern("[A-Z]{2}"),
            **texts,
        )
        highlighted = fields.get("enableHighlights") or fields.get("contents", {}).get("highlights")
        count, domains = fields.get("numResults", 10), fields.get("includeDomains")
        results = [
            {"id": hit["url"], "url": hit["url"], "title": hit["title"], "author": None}
            | ({"publishedDate": hit["date"]} if hit["date"] else {})
            | ({"highlights": [hit["snippet"]]} if highlighted else {})
            for hit in self.find(request, fields["query"], count, domains, "%Y-%m-%dT00:00:00.000Z")
        ]
        extras = {"resolvedSearchType": "neural", "searchTime": 400.5, "costDollars": {"total": 0.007}}
        if keyless:
            return stream(
                result({"requestId": "simulated"} | ({"results": results} if results else {}) | extras)
            )
        return Reply(200, {"requestId": "simulated", "results": results} | extras)

    def fetch_by_tool(self, request):
        rules = {"urls": list_of(web_url, 100, least=1), "maxCharacters": integer(1)}
        fields = self.check(self.arguments(request), ["urls"], **rules)
        url = fields["urls"][0]
        title, markdown = self.read(request, url)
        if failure := self.page_fault(request, PAGE_ERRORS):
            return stream(result(f"Error fetching URL(s): {url}: {failure['tag']}", isError=True))
        return stream(result(f"# {title}\nURL: {url}\n\n{markdown[: fields.get('maxCharacters', 3000)]}"))

    def fetch(self, request):
        if self.is_keyless(request):
            return self.fetch_by_tool(request)
        fields = self.check(
            request.json,
            required=["urls"],
            urls=list_of(web_url, 100, least=1),
            text=switch_or_bound,
            maxAgeHours=integer(-1),
            livecrawlTimeout=integer(1),
        )
        url = fields["urls"][0]
        title, markdown = self.read(request, url)
        page = {"id": url, "url": url, "title": title, "author": None} | (
            {"text": markdown} if fields.get("text") else {}
        )
        results, status = [page], {"id": url, "status": "success"}
        if failure := self.page_fault(request, PAGE_ERRORS):
            results, status = [], {"id": url, "status": "error", "error": failure}
        return Reply(
            200,
            {
                "requestId": "simulated",
                "results": results,
                "statuses": [status],
                "costDollars": {"total": 0.001},
            },
        )
