from ..messages import Reply
from ..provider import PAGE_FAULTS, Provider
from ..rules import boolean, host, integer, iso_day, language_code, list_of, one_of, pattern, text, web_url


def error(status, message, headers=None):
    return Reply(status, {"detail": {"error": message}}, headers)


def keyless_cap(code, window, wait):
    message = "You reached the keyless limit. Sign up or answer these questions to continue."
    fields = {"code": code, "message": message, "window": window, "retry_after_seconds": wait}
    return Reply(429, {"error": fields | {"next_actions": [{"type": "signup"}]}})


class Tavily(Provider):
    key_format = "tvly-dev-{:.32}"
    routes = {("POST", "/search"): "search", ("POST", "/extract"): "fetch", ("GET", "/usage"): "usage"}
    errors = {
        "auth_failure": error(401, "Unauthorized: missing or invalid API key."),
        "quota_exhausted": error(432, "This request exceeds your plan's set usage limit. Please upgrade."),
        "rate_limited": error(429, "Blocked due to excessive requests.", {"Retry-After": 60}),
        "server_error": error(500, "Internal Server Error"),
        "request_error": error(400, "Query is too long."),
    }
    keyless_errors = {
        "quota_exhausted": keyless_cap("daily_cap_reached", "day", 40_000),
        "rate_limited": keyless_cap("hourly_cap_reached", "hour", 1800),
    }

    def is_keyless(self, request):
        asked = request.key is None and request.headers.get("x-tavily-access-mode") == "keyless"
        return asked and request.kind != "usage"

    def invalid(self, problem):
        return error(400, problem)

    def search(self, request):
        fields = self.check(
            request.json,
            required=["query"],
            query=text(400),
            max_results=integer(1, 20),
            search_depth=one_of("basic", "advanced"),
            topic=one_of("general", "news"),
            time_range=one_of("day", "week", "month", "year"),
            include_domains=list_of(host, 300),
            exclude_domains=list_of(host, 150),
            start_date=iso_day,
            end_date=iso_day,
            country=pattern("(?!hong kong|laos)[a-z ]{4,}"),
            language=language_code,
            include_published_date=boolean,
            filter_by_published_date=boolean,
            filter_by_language=boolean,
            include_usage=boolean,
        )
        self.require(
            fields.get("start_date", "0") < fields.get("end_date", "9"), "the dates cannot be the same"
        )
        self.require(
            "time_range" not in fields or not {"start_date", "end_date"} & set(fields), "a range or dates"
        )
        self.require(
            "country" not in fields or fields.get("topic") != "news", "country needs the general topic"
        )
        count, domains = fields.get("max_results", 10), fields.get("include_domains")
        results = [
            {
                "url": hit["url"],
                "title": hit["title"],
                "content": hit["snippet"],
                "score": 0.9,
                "raw_content": None,
            }
            | ({"published_date": hit["date"]} if fields.get("include_published_date") else {})
            for hit in self.find(request, fields["query"], count, domains, "%a, %d %b %Y 10:00:00 GMT")
        ]
        extras = {"answer": None, "follow_up_questions": None, "images": [], "response_time": 0.4}
        return Reply(200, {"query": fields["query"], "results": results, "request_id": "simulated"} | extras)

    def fetch(self, request):
        fields = self.check(
            request.json,
            required=["urls"],
            urls=list_of(web_url, 20, least=1),
            format=one_of("markdown", "text"),
            extract_depth=one_of("basic", "advanced"),
            timeout=lambda value: isinstance(value, int | float) and 1 <= value <= 60,
        )
        url = fields["urls"][0]
        title, markdown = self.read(request, url)
        if request.fault in PAGE_FAULTS:  # Tavily never tells the site's status.
            return Reply(
                200, {"results": [], "failed_results": [{"url": url, "error": "Failed to fetch url"}]}
            )
        return Reply(
            200, {"results": [{"url": url, "title": title, "raw_content": markdown}], "failed_results": []}
        )

    def usage(self, request):
        used = self.allowance - self.credit_of(request.key)
        plan = {"current_plan": "Researcher", "plan_usage": used, "plan_limit": self.allowance}
        key = {"usage": used, "limit": None, "search_usage": used, "extract_usage": 0}
        return Reply(200, {"key": key, "account": plan | {"paygo_usage": 0, "paygo_limit": None}})
