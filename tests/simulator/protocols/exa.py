from ..messages import Reply
from ..provider import Provider
from ..rules import boolean, host, integer, list_of, one_of, pattern, shape, text, web_url

PAGE_ERRORS = {
    "page_not_found": {"tag": "CRAWL_NOT_FOUND", "httpStatusCode": 404},
    "page_blocked": {"tag": "SOURCE_NOT_AVAILABLE", "httpStatusCode": 403},
    "page_timeout": {"tag": "CRAWL_LIVECRAWL_TIMEOUT", "httpStatusCode": 504},
}


def error(status, tag, message):
    return Reply(status, {"requestId": "simulated", "error": message, "tag": tag})


def switch_or_bound(value):
    return boolean(value) or shape(maxCharacters=integer(1))(value)


class Exa(Provider):
    key_format = "{0:.8}-{1:.4}-4000-8000-{1:.12}"
    routes = {("POST", "/search"): "search", ("POST", "/contents"): "fetch"}
    errors = {
        "auth_failure": error(401, "INVALID_API_KEY", "Invalid API key"),
        "quota_exhausted": error(
            402, "NO_MORE_CREDITS", "You have exceeded your credits limit. Please top up."
        ),
        "rate_limited": error(429, "RATE_LIMIT_EXCEEDED", "You've exceeded your rate limit."),
        "server_error": error(500, "INTERNAL_ERROR", "Internal error"),
        "request_error": error(400, "INVALID_REQUEST_BODY", "Invalid request body"),
    }

    def authenticate(self, request):
        request.key = request.headers.get("x-api-key") or request.bearer
        return (
            super().authenticate(request)
            if request.key
            else error(402, "X402_PAYMENT_REQUIRED", "Payment required")
        )

    def invalid(self, problem):
        return error(400, "INVALID_REQUEST_BODY", problem)

    def search(self, request):
        fields = self.check(
            request.json,
            required=["query"],
            query=text(),
            numResults=integer(1, 100),
            type=one_of("auto", "fast", "neural"),
            contents=shape(highlights=switch_or_bound, text=switch_or_bound),
            startPublishedDate=pattern(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z"),
            includeDomains=list_of(host, 1200),
            excludeDomains=list_of(host, 1200),
            userLocation=pattern("[A-Z]{2}"),
        )
        count, domains = fields.get("numResults", 10), fields.get("includeDomains")
        results = [
            {"id": hit["url"], "url": hit["url"], "title": hit["title"], "author": None}
            | ({"publishedDate": hit["date"]} if hit["date"] else {})
            | ({"highlights": [hit["snippet"]]} if fields.get("contents", {}).get("highlights") else {})
            for hit in self.find(request, fields["query"], count, domains, "%Y-%m-%dT00:00:00.000Z")
        ]
        extras = {"resolvedSearchType": "neural", "searchTime": 400.5, "costDollars": {"total": 0.007}}
        return Reply(200, {"requestId": "simulated", "results": results} | extras)

    def fetch(self, request):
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
        if isinstance(request.fault, str) and request.fault in PAGE_ERRORS:
            results, status = [], {"id": url, "status": "error", "error": PAGE_ERRORS[request.fault]}
        return Reply(
            200,
            {
                "requestId": "simulated",
                "results": results,
                "statuses": [status],
                "costDollars": {"total": 0.001},
            },
        )
