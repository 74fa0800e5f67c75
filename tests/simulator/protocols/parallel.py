from ..messages import Reply
from ..provider import Provider
from ..rules import boolean, host, integer, iso_day, list_of, number, one_of, pattern, shape, text, web_url
from ..tools import FIREWALL, ToolServer, result, rpc_error

LIMIT = rpc_error("You've hit the free-tier rate limit. Sign up and add your own API key to continue.")
PAGE_ERRORS = {
    "page_not_found": {"error_type": "http_error", "http_status_code": 404},
    "page_blocked": {"error_type": "http_error", "http_status_code": 403},
    "page_timeout": {"error_type": "timeout", "http_status_code": None},
}
SETTINGS = shape(
    max_results=integer(1, 20),
    location=pattern("[a-zA-Z]{2}"),
    excerpt_settings=shape(max_chars_per_result=integer(1)),
    source_policy=shape(
        include_domains=list_of(host, 200), exclude_domains=list_of(host, 200), after_date=iso_day
    ),
)
FETCH_POLICY = shape(
    max_age_seconds=integer(600), disable_cache_fallback=boolean, timeout_seconds=number(0, 3600)
)


def error(status, message):
    return Reply(
        status, {"type": "error", "error": {"ref_id": "simulated", "message": message, "detail": {}}}
    )


class Parallel(ToolServer, Provider):
    key_format = "{:.40}"
    key_header = "x-api-key"
    routes = {("POST", "/v1/search"): "search", ("POST", "/v1/extract"): "fetch"}
    tools = {"web_search": "search", "web_fetch": "fetch"}
    errors = {
        "auth_failure": Reply(401, {"code": 16, "message": "Invalid API key"}),
        "quota_exhausted": error(402, "Insufficient credit in account"),
        "rate_limited": error(429, "Rate limit exceeded"),
        "server_error": error(500, "Internal error"),
        "request_error": error(422, "Request validation error."),
    }
    keyless_errors = {
        "auth_failure": FIREWALL,
        "quota_exhausted": Reply(200, result("Error executing tool: 402: Insufficient credit", isError=True)),
        "rate_limited": Reply(200, LIMIT),
        "rate_limited with its status": Reply(429, LIMIT),
    }

    def invalid(self, problem):
        return error(422, problem)

    def search(self, request):
        wanted = {"objective": text(5000), "search_queries": list_of(text(200), 5, least=1)}
        if self.is_keyless(request):
            fields = self.check(self.arguments(request), required=wanted, **wanted)
        else:
            mode = one_of("turbo", "fast", "basic", "advanced")
            fields = self.check(
                request.json, ["search_queries"], **wanted, mode=mode, advanced_settings=SETTINGS
            )
        settings = fields.get("advanced_settings", {})
        domains = settings.get("source_policy", {}).get("include_domains")
        results = [
            {
                "url": hit["url"],
                "title": hit["title"],
                "publish_date": hit["date"],
                "excerpts": [hit["snippet"]],
            }
            for hit in self.find(
                request, fields["search_queries"][0], settings.get("max_results", 10), domains
            )
        ]
        return self.reply(request, {"search_id": "simulated", "results": results})

    def fetch(self, request):
        urls = list_of(web_url, 20, least=1)
        if self.is_keyless(request):
            fields = settings = self.check(self.arguments(request), ["urls"], urls=urls, full_content=boolean)
        else:
            rule = shape(full_content=boolean, fetch_policy=FETCH_POLICY)
            fields = self.check(request.json, ["urls"], urls=urls, advanced_settings=rule)
            settings = fields.get("advanced_settings", {})
        url = fields["urls"][0]
        title, markdown = self.read(request, url)
        page = {"url": url, "title": title, "publish_date": None, "excerpts": [markdown[:60]]}
        body = {
            "results": [page | {"full_content": markdown if settings.get("full_content") else None}],
            "errors": [],
        }
        if failure := self.page_fault(request, PAGE_ERRORS):
            body = {"results": [], "errors": [{"url": url, "content": None, **failure}]}
        return self.reply(request, {"extract_id": "simulated", **body})

    def reply(self, request, body):
        body |= {"session_id": "simulated", "warnings": None}
        return Reply(200, result(body, structuredContent=body) if self.is_keyless(request) else body)
