"""Search and the Reader on one port, told apart by what they are sent."""

from ..messages import Reply
from ..provider import Provider
from ..rules import google_country, google_language, integer, one_of, text, web_url

SITE_STATUSES = {"page_not_found": 404, "page_blocked": 403}


def error(code, name, status, message):
    return Reply(code, {"data": None, "code": code, "name": name, "status": status, "message": message})


def success(data):
    return Reply(200, {"code": 200, "status": 20000, "data": data})


class Jina(Provider):
    key_format = "jina_{:.60}"
    errors = {
        "auth_failure": error(401, "AuthenticationFailedError", 40102, "Invalid API key"),
        "quota_exhausted": error(402, "InsufficientBalanceError", 40203, "Please recharge."),
        "rate_limited": error(429, "RateLimitTriggeredError", 42903, "Rate limit exceeded"),
        "server_error": error(500, "InternalServerError", 50001, "Internal error"),
        "request_error": error(400, "ParamValidationError", 40001, "Invalid parameter"),
    }
    keyless_errors = {
        "auth_failure": error(401, "AuthenticationRequiredError", 40103, "Bad IP reputation. Sign up."),
        "rate_limited": errors["rate_limited"],
    }

    def route(self, request):
        if (request.method, request.path) == ("POST", "/"):
            return "fetch" if "url" in (request.json or {}) else "search"
        return None

    def is_keyless(self, request):
        return request.key is None and request.kind == "fetch"

    def invalid(self, problem):
        return error(400, "ParamValidationError", 40001, problem)

    def search(self, request):
        self.require(request.headers.get("accept") == "application/json", "the reply would be text")
        self.require(request.headers.get("x-respond-with") == "no-content", "every result would be charged")
        fields = self.check(
            request.json,
            required=["q"],
            q=text(),
            num=integer(1, 20),
            type=one_of("web", "news"),
            gl=google_country,
            hl=google_language,
        )
        results = [
            {"title": hit["title"], "url": hit["url"], "description": hit["snippet"], "content": ""}
            | ({"date": hit["date"]} if hit["date"] else {})
            for hit in self.find(request, fields["q"], fields.get("num", 10), (), "%b %d, %Y")
        ]
        nothing = f"No search results available for query {fields['q']}"
        return success(results) if results else error(422, "AssertionFailureError", 42206, nothing)

    def fetch(self, request):
        self.require(request.headers.get("accept") == "application/json", "the reply would be text")
        url = self.check(request.json, required=["url"], url=web_url)["url"]
        title, markdown = self.read(request, url)
        if request.fault == "page_timeout":
            return error(422, "AssertionFailureError", 42206, f"Failed to goto {url}: TimeoutError")
        if len(markdown) / 4 > int(request.headers.get("x-token-budget", 10**9)):
            return error(409, "BudgetExceededError", 40904, "Token budget exceeded")
        page = {"title": title, "description": "", "url": url, "content": markdown, "httpStatus": 200}
        if status := self.page_fault(request, SITE_STATUSES):
            page |= {"httpStatus": status, "warning": f"Target URL returned error {status}: Refused"}
        return success(page)
