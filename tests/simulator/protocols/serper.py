"""A free account."""

from ..messages import Reply
from ..provider import Provider
from ..rules import google_country, google_language, google_period, integer, text


def error(status, message):
    return Reply(status, {"message": message, "statusCode": status})


class Serper(Provider):
    key_format = "{:.40}"
    key_header = "x-api-key"
    allowance = 2500
    routes = {("POST", "/search"): "search", ("POST", "/news"): "search", ("GET", "/account"): "usage"}
    errors = {
        "auth_failure": error(403, "Unauthorized."),
        "quota_exhausted": error(400, "Not enough credits"),
        "rate_limited": error(
            429, "Rate limit exceeded. You are allowed to submit up to 5 requests per second."
        ),
        "server_error": error(500, "Internal server error"),
        "request_error": error(400, "Query pattern not allowed for free accounts."),
    }

    def invalid(self, problem):
        return error(400, problem)

    def search(self, request):
        fields = self.check(
            request.json,
            required=["q"],
            q=text(),
            num=integer(1, 10),
            page=integer(1),
            tbs=google_period,
            gl=google_country,
            hl=google_language,
        )
        self.require(
            "num" not in fields or "site:" not in fields["q"], "Query pattern not allowed for free accounts."
        )
        organic = [
            {"title": hit["title"], "link": hit["url"], "snippet": hit["snippet"], "position": position}
            | ({"date": hit["date"]} if hit["date"] else {})
            for position, hit in enumerate(
                self.find(request, fields["q"], fields.get("num", 10), (), "%b %d, %Y"), 1
            )
        ]
        echo = fields | {"type": "search", "engine": "google"}
        section = "news" if request.path == "/news" else "organic"
        return Reply(200, {"searchParameters": echo, section: organic, "credits": 1})

    def usage(self, request):
        return Reply(200, {"balance": self.credit_of(request.key), "rateLimit": 5})
