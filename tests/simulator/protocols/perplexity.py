from ..messages import Reply
from ..provider import Provider
from ..rules import integer, language_code, list_of, one_of, pattern, text

DAY = pattern(r"\d\d?/\d\d?/\d{4}")


def error(status, kind, message):
    return Reply(status, {"error": {"message": message, "type": kind, "code": status}})


class Perplexity(Provider):
    key_format = "pplx-{:.48}"
    routes = {("POST", "/search"): "search"}
    errors = {
        "auth_failure": error(401, "invalid_api_key", "Invalid API key provided."),
        "quota_exhausted": error(401, "insufficient_quota", "You exceeded your current quota."),
        "rate_limited": error(429, "request_rate_limit_exceeded", "Request rate limit exceeded."),
        "server_error": error(500, "internal_server_error", "Internal error"),
        "request_error": error(400, "invalid_parameter", "Invalid parameter"),
    }

    def invalid(self, problem):
        return error(400, "invalid_parameter", problem)

    def search(self, request):
        fields = self.check(
            request.json,
            required=["query"],
            query=text(),
            max_results=integer(1, 20),
            max_tokens_per_page=integer(1),
            search_domain_filter=list_of(pattern(r"-?[a-z0-9.-]+"), 20),
            search_recency_filter=one_of("hour", "day", "week", "month", "year"),
            search_after_date_filter=DAY,
            search_before_date_filter=DAY,
            country=pattern("[A-Z]{2}"),
            search_language_filter=list_of(language_code, 10),
        )
        domains = fields.get("search_domain_filter", [])
        included = [domain for domain in domains if not domain.startswith("-")]
        self.require(included in ([], domains), "domains cannot be both included and excluded")
        results = [
            {
                "title": hit["title"],
                "url": hit["url"],
                "snippet": hit["snippet"],
                "last_updated": "2026-09-30",
            }
            | ({"date": hit["date"]} if hit["date"] else {})
            for hit in self.find(request, fields["query"], fields.get("max_results", 10), included)
        ]
        return Reply(200, {"id": "simulated", "results": results})
