"""By default the current plan, with no monthly cap. Setting `credit` makes it the old free plan."""

import html

from ..messages import Reply
from ..provider import Provider
from ..rules import digits, one_of, pattern, text

COUNTRIES = (
    "AR|AT|AU|BE|BR|CA|CH|CL|CN|DE|DK|ES|FI|FR|GB|HK|ID|IN|IT|JP|KR|MX|MY|NL|NO|NZ|PH|PL|PT|"
    "RU|SA|SE|TR|TW|US|ZA"
)
LANGUAGES = (
    "ar|bg|bn|ca|cs|da|de|en|en-gb|es|et|eu|fi|fr|gl|gu|he|hi|hr|hu|is|it|jp|kn|ko|lt|lv|ml|mr|ms|nb|nl|pa|pl|"
    "pt-br|pt-pt|ro|ru|sk|sl|sr|sv|ta|te|th|tr|uk|vi|zh-hans|zh-hant"
)


def error(status, code, detail, meta, headers=None):
    fields = {"id": "simulated", "status": status, "code": code, "detail": detail, "meta": meta}
    return Reply(status, {"type": "ErrorResponse", "error": fields, "time": 1790000000}, headers)


def rate_headers(limit, remaining):
    return {"X-RateLimit-Limit": limit, "X-RateLimit-Remaining": remaining, "X-RateLimit-Reset": "1, 1209600"}


def limited(code, used):
    meta = {"plan": "Free", "rate_limit": 1, "rate_current": 1, "quota_limit": 2000, "quota_current": used}
    headers = rate_headers("1, 2000", f"0, {max(2000 - used, 0)}")
    return error(429, code, "Request limit exceeded for plan.", meta, headers)


class Brave(Provider):
    key_format = "BSA{:.28}"
    key_header = "x-subscription-token"
    allowance = 2000
    routes = {("GET", "/res/v1/web/search"): "search", ("GET", "/res/v1/news/search"): "search"}
    errors = {
        "auth_failure": error(
            422, "SUBSCRIPTION_TOKEN_INVALID", "The key is invalid.", {"component": "authentication"}
        ),
        "quota_exhausted": limited("QUOTA_LIMITED", 2001),
        "rate_limited": limited("RATE_LIMITED", 15),
        "server_error": error(500, "INTERNAL", "Internal error.", {}),
        "request_error": error(422, "VALIDATION", "Unable to validate request parameter(s)", {}),
    }

    def authenticate(self, request):
        if request.key is None:
            missing = {"loc": ["header", "x-subscription-token"], "msg": "Field required", "type": "missing"}
            return error(422, "VALIDATION", "Unable to validate request parameter(s)", {"errors": [missing]})
        return super().authenticate(request)

    def invalid(self, problem):
        return error(422, "VALIDATION", problem, {})

    def search(self, request):
        self.require(request.headers.get("accept") in ("application/json", "*/*"), "accept is invalid")
        fields = self.check(
            request.params,
            required=["q"],
            q=lambda value: text(400)(value) and len(value.split()) <= 50,
            count=digits(1, 20),
            freshness=pattern(r"p[dwmy]|\d{4}-\d\d-\d\dto\d{4}-\d\d-\d\d"),
            search_lang=pattern(LANGUAGES),
            country=pattern(f"ALL|{COUNTRIES}"),
            text_decorations=one_of("true", "false", "0", "1"),
            result_filter=one_of("web"),
        )
        results = [
            {"title": hit["title"], "url": hit["url"], "description": self.describe(hit)}
            | ({"page_age": hit["date"]} if hit["date"] else {})
            for hit in self.find(request, fields["q"], int(fields.get("count", 20)), (), "%Y-%m-%dT12:54:03")
        ]
        body = {"type": "search", "query": {"original": fields["q"], "bad_results": not results}}
        if "news" in request.path:
            self.require(not {"text_decorations", "result_filter"} & set(fields), "not a parameter of news")
            body |= {"type": "news", "results": results}
        elif results:
            body["web"] = {"type": "search", "results": results}
        if self.credit == {}:
            return Reply(200, body, rate_headers("50, 0", "49, 0"))
        return Reply(200, body, rate_headers(f"1, {self.allowance}", f"0, {self.credit_of(request.key)}"))

    def describe(self, hit):
        """Made-up snippets are HTML, as Brave's are; a test's own are sent as written."""
        return html.escape(hit["snippet"]) if self.results is None else hit["snippet"]
