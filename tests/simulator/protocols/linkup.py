from ..messages import Reply
from ..provider import Provider
from ..rules import boolean, host, integer, list_of, one_of, pattern, text, web_url

MOMENT = pattern(r"(?!1970-01-01)\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d{3})?Z)?")


def error(status, code, message="Refused"):
    return Reply(status, {"error": {"code": code, "details": [], "message": message}, "statusCode": status})


PAGE_ERRORS = {
    "page_not_found": error(400, "FETCH_TARGET_NOT_FOUND"),
    "page_blocked": error(400, "FETCH_ERROR"),
    "page_timeout": error(400, "FETCH_TARGET_UNREACHABLE"),
}


class Linkup(Provider):
    key_format = "{0:.8}-{1:.4}-4000-8000-{1:.12}"
    allowance = 20
    routes = {
        ("POST", "/v1/search"): "search",
        ("POST", "/v1/fetch"): "fetch",
        ("GET", "/v1/credits/balance"): "usage",
    }
    errors = {
        "auth_failure": error(401, "UNAUTHORIZED"),
        "quota_exhausted": error(429, "INSUFFICIENT_FUNDS_CREDITS", "Your organization has no funds."),
        "rate_limited": error(429, "TOO_MANY_REQUESTS"),
        "server_error": error(500, "INTERNAL_SERVER_ERROR"),
        "request_error": error(400, "VALIDATION_ERROR"),
    }

    def authenticate(self, request):
        return super().authenticate(request) if request.key else error(402, "X402_PAYMENT_REQUIRED")

    def invalid(self, problem):
        return error(400, "VALIDATION_ERROR", problem)

    def search(self, request):
        fields = self.check(
            request.json,
            required=["q", "depth", "outputType"],
            q=text(),
            depth=one_of("flash", "fast", "standard", "deep"),
            outputType=one_of("searchResults"),
            maxResults=integer(1),
            includeDomains=list_of(host, 100),
            excludeDomains=list_of(host, 100),
            fromDate=MOMENT,
            toDate=MOMENT,
        )
        self.require(
            fields.get("fromDate", "0") < fields.get("toDate", "9"), "fromDate must be before toDate"
        )
        results = [
            {
                "type": "text",
                "name": hit["title"],
                "url": hit["url"],
                "content": hit["snippet"],
                "favicon": "",
            }
            for hit in self.find(
                request, fields["q"], fields.get("maxResults", 20), fields.get("includeDomains")
            )
        ]
        return Reply(200, {"results": results}) if results else error(400, "SEARCH_QUERY_NO_RESULT")

    def fetch(self, request):
        fields = self.check(request.json, required=["url"], url=web_url, renderJs=boolean)
        _, markdown = self.read(request, fields["url"])
        return self.page_fault(request, PAGE_ERRORS) or Reply(200, {"markdown": markdown, "favicon": ""})

    def usage(self, request):
        return Reply(200, {"balance": self.credit_of(request.key)})
