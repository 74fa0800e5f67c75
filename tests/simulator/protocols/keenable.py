from ..messages import Reply
from ..provider import Provider
from ..rules import digits, host, integer, iso_day, one_of, text, web_url
from ..tools import FIREWALL


def error(status, name, message="", headers=None):
    return Reply(status, {"error": name, "message": message}, headers)


PAGE_ERRORS = {
    "page_not_found": error(404, "Not found"),
    "page_blocked": error(403, "Upstream forbidden"),
    "page_timeout": error(422, "Unprocessable entity", "The page could not be extracted"),
}


class Keenable(Provider):
    key_format = "keen_{:.32}"
    key_header = "x-api-key"
    routes = {
        **{("POST", f"/v1/search{tail}"): "search" for tail in ("", "/public")},
        **{("GET", f"/v1/fetch{tail}"): "fetch" for tail in ("", "/public")},
    }
    errors = {
        "auth_failure": error(401, "Unauthorized", "Invalid API key"),
        "quota_exhausted": error(402, "Insufficient credits"),
        "rate_limited": error(429, "Rate limit exceeded", headers={"Retry-After": 10}),
        "server_error": error(500, "Internal server error"),
        "request_error": error(400, "Invalid parameter"),
    }
    keyless_errors = {
        "auth_failure": FIREWALL,
        "quota_exhausted": error(429, "Rate limit exceeded", "Sign up for a key", {"Retry-After": 2400}),
        "rate_limited": errors["rate_limited"],
    }

    def is_keyless(self, request):
        return request.path.endswith("/public")

    def authenticate(self, request):
        if self.is_keyless(request) and "x-keenable-title" not in request.headers:
            return error(400, "Missing app identifier", "X-Keenable-Title header is required")
        if request.key and request.key.startswith("malformed"):
            return error(400, "Authentication failed", "Malformed API key")
        return super().authenticate(request)

    def invalid(self, problem):
        return error(400, "Invalid parameter", problem)

    def search(self, request):
        fields = self.check(
            request.json,
            required=["query"],
            query=text(),
            mode=one_of("pro", "realtime"),
            site=host,
            max_results=integer(1, 50),
            snippet_max_length=integer(180, 10_000),
            published_after=iso_day,
            published_before=iso_day,
        )
        sites = [fields["site"]] if "site" in fields else ()
        results = [
            {"title": hit["title"], "url": hit["url"], "description": "", "snippet": hit["snippet"]}
            | ({"published_at": hit["date"]} if hit["date"] else {})
            for hit in self.find(
                request, fields["query"], fields.get("max_results", 10), sites, "%Y-%m-%dT09:00:00Z"
            )
        ]
        return Reply(200, {"query": fields["query"], "mode": "pro", "results": results})

    def fetch(self, request):
        fields = self.check(
            request.params,
            required=["url"],
            url=web_url,
            live=one_of("true", "false"),
            max_chars=digits(1, 50_000),
        )
        title, markdown = self.read(request, fields["url"])
        content = markdown[: int(fields.get("max_chars", 50_000))]
        page = {"url": fields["url"], "title": title, "content": content, "published_at": 1_789_376_400}
        return self.page_fault(request, PAGE_ERRORS) or Reply(200, page)
