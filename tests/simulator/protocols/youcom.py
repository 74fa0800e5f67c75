from ..messages import Reply
from ..provider import PAGE_FAULTS, Provider
from ..rules import anything, host, integer, list_of, one_of, pattern, text, web_url
from ..tools import FIREWALL, PROGRESS, ToolServer, result, stream
from .brave import COUNTRIES, LANGUAGES

PERIOD = "day|week|month|year"


def error(status, message):
    return Reply(status, {"detail": message})


class YouCom(ToolServer, Provider):
    key_format = "ydc-sk-{:.32}"
    key_header = "x-api-key"
    routes = {("POST", "/v1/search"): "search", ("POST", "/v1/contents"): "fetch"}
    tools = {"you-search": "search"}
    errors = {
        "auth_failure": error(401, "Invalid or expired API key"),
        "quota_exhausted": Reply(
            402, {"error": "payment_required", "message": "No credit", "upgrade_url": ""}
        ),
        "rate_limited": error(429, "Too many requests"),
        "server_error": error(500, "Internal error"),
        "request_error": Reply(422, {"error": "invalid request parameters"}),
    }
    keyless_errors = {
        "auth_failure": FIREWALL,
        "quota_exhausted": Reply(402, {"x402Version": 2, "error": "Payment required. Sign up to continue."}),
        "quota_exhausted in a result": stream(result("Error: 402 Free tier limit exceeded.", isError=True)),
        "rate_limited": errors["rate_limited"],
    }

    def authenticate(self, request):
        if self.is_keyless(request) and request.params.get("profile") != "free":
            return self.errors["auth_failure"]
        return super().authenticate(request)

    def invalid(self, problem):
        return Reply(422, {"error": problem})

    def search(self, request):
        if self.is_keyless(request):
            rules = {"query": text(), "count": integer(1, 50), "freshness": pattern(PERIOD)}
            fields = self.check(self.arguments(request), ["query"], **rules)
        else:
            fields = self.check(
                request.json,
                required=["query"],
                query=text(),
                count=integer(1, 100),
                freshness=pattern(PERIOD + r"|\d{4}-\d\d-\d\dto\d{4}-\d\d-\d\d"),
                include_domains=list_of(host, 500),
                exclude_domains=list_of(host, 500),
                country=pattern(COUNTRIES),
                language=pattern(f"{LANGUAGES.replace('jp', 'ja')}|el".upper()),
                **dict.fromkeys(("knowledge", "extraction", "crawl_timeout"), anything),
            )
        self.require(not {"include_domains", "exclude_domains"} <= set(fields), "send one list of domains")
        count, domains = fields.get("count", 10), fields.get("include_domains")
        web = [
            {"url": hit["url"], "title": hit["title"], "description": hit["snippet"], "snippets": []}
            | ({"page_age": hit["date"]} if hit["date"] else {})
            for hit in self.find(request, fields["query"], count, domains, "%Y-%m-%dT09:00:00")
        ]
        body = {
            "results": {"web": web} if web else {},
            "metadata": {"query": fields["query"], "latency": 0.6},
        }
        return (
            stream(PROGRESS, result(body, structuredContent=body))
            if self.is_keyless(request)
            else Reply(200, body)
        )

    def fetch(self, request):
        fields = self.check(
            request.json,
            required=["urls"],
            urls=list_of(web_url, 10, least=1),
            formats=list_of(one_of("markdown", "html"), 2),
            crawl_timeout=integer(1, 60),
            max_age=lambda value: value is None or integer(0)(value),
        )
        url = fields["urls"][0]
        title, markdown = self.read(request, url)
        # It never tells the site's status.
        return Reply(
            200,
            [{"url": url, "title": title, "markdown": None if request.fault in PAGE_FAULTS else markdown}],
        )
