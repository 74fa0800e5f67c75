"""All three hosts on one port, with the paths that the vendor's SDK uses under a custom base too."""

from ..messages import Reply
from ..provider import Provider
from ..rules import (
    digits,
    host,
    integer,
    iso_day,
    language_code,
    list_of,
    one_of,
    pattern,
    separated,
    text,
    web_url,
)

PAGE_ERRORS = {
    "page_not_found": {"error": "page_not_found", "status": 404},
    "page_blocked": {"error": "bot_blocked"},
    "page_timeout": {"error": "timeout"},
}


def error(status, code, message):
    return Reply(status, {"error": {"code": code, "message": message}})


class TinyFish(Provider):
    key_format = "sk-tinyfish-{:.32}"
    key_header = "x-api-key"
    allowance = 5
    routes = {
        ("GET", "/"): "search",
        ("GET", "/v1/search"): "search",
        ("POST", "/"): "fetch",
        ("POST", "/v1/fetch"): "fetch",
        ("GET", "/v1/wallet"): "usage",
    }
    errors = {
        "auth_failure": error(401, "INVALID_API_KEY", "The API key is invalid"),
        "quota_exhausted": error(402, "INSUFFICIENT_CREDITS", "Top up your wallet to continue"),
        "rate_limited": error(429, "RATE_LIMIT_EXCEEDED", "Rate limit exceeded"),
        "server_error": error(500, "INTERNAL_ERROR", "Internal error"),
        "request_error": error(400, "INVALID_INPUT", "Validation failed"),
    }

    def invalid(self, problem):
        return error(400, "INVALID_INPUT", problem)

    def search(self, request):
        fields = self.check(
            request.params,
            required=["query"],
            query=text(),
            recency_minutes=digits(1, 5_256_000),
            include_domains=separated(host, 100),
            exclude_domains=separated(host, 100),
            after_date=iso_day,
            before_date=iso_day,
            domain_type=one_of("web", "news"),
            location=pattern("[A-Z]{2}"),
            language=language_code,
            page=digits(0, 10),
        )
        dated = {"after_date", "before_date"} & set(fields)
        self.require(not dated or "recency_minutes" not in fields, "recency_minutes rules out dates")
        domains = fields["include_domains"].split(",") if "include_domains" in fields else ()
        results = [
            {"position": position, "site_name": "example", "title": hit["title"], "url": hit["url"]}
            | {"snippet": hit["snippet"]}
            | ({"date": hit["date"]} if hit["date"] else {})
            for position, hit in enumerate(self.find(request, fields["query"], 10, domains, "%b %d, %Y"), 1)
        ]
        return Reply(
            200, {"query": fields["query"], "results": results, "total_results": len(results), "page": 0}
        )

    def fetch(self, request):
        fields = self.check(
            request.json,
            required=["urls"],
            urls=list_of(web_url, 10, least=1),
            format=one_of("markdown", "html", "json"),
            per_url_timeout_ms=integer(1, 110_000),
            ttl=integer(0),
        )
        url = fields["urls"][0]
        title, markdown = self.read(request, url)
        if failure := self.page_fault(request, PAGE_ERRORS):
            return Reply(200, {"results": [], "errors": [{"url": url} | failure]})
        page = {"url": url, "final_url": url, "title": title, "text": markdown, "format": "markdown"}
        extras = dict.fromkeys(("description", "language", "author", "published_date")) | {
            "latency_ms": 900.5
        }
        return Reply(200, {"results": [page | extras], "errors": []})

    def usage(self, request):
        balance = {"available_balance": f"{self.credit_of(request.key):.2f}", "currency": "USD"}
        extras = dict.fromkeys(("auto_reload", "pending_top_up", "rates")) | {"as_of": "2026-09-14T10:00:00Z"}
        return Reply(200, balance | extras)
