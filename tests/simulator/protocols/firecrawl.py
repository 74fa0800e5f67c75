from ..messages import Reply
from ..provider import Provider
from ..rules import (
    anything,
    boolean,
    google_period,
    host,
    integer,
    list_of,
    one_of,
    pattern,
    shape,
    text,
    web_url,
)


def error(status, message, **fields):
    return Reply(status, {"success": False, "error": message} | fields)


def keyless_limit(reason, wait):
    message = "You've hit the keyless free tier rate limit. To continue now, create a free API key."
    return error(429, message, reason=reason, retry_after_seconds=wait)


def named(kind):
    """A source or format, written as its name or as an object."""
    return lambda value: value in (kind, {"type": kind})


class Firecrawl(Provider):
    key_format = "fc-{:.32}"
    routes = {
        ("POST", "/v2/search"): "search",
        ("POST", "/v2/scrape"): "fetch",
        ("GET", "/v2/team/credit-usage"): "usage",
    }
    errors = {
        "auth_failure": error(401, "Unauthorized: Invalid token"),
        "quota_exhausted": error(402, "Insufficient credits to perform this request. Upgrade your plan."),
        "rate_limited": error(429, "Rate limit exceeded. Upgrade your plan or please retry after 30s."),
        "server_error": error(500, "An unexpected error occurred.", code="UNKNOWN_ERROR"),
        "request_error": error(400, "Invalid request body"),
    }
    keyless_errors = {
        "auth_failure": error(403, "Your IP address looks suspicious. Sign up for an API key."),
        "auth_failure as a 401": error(401, "Unauthorized. Sign up for an API key."),
        "quota_exhausted": keyless_limit("credits", 80_000),
        "rate_limited": keyless_limit("requests", 30),
        "server_error with no data": Reply(200, {"success": True, "data": {}}),
    }

    def is_keyless(self, request):
        return request.key is None and request.kind != "usage"

    def invalid(self, problem):
        return error(400, problem)

    def search(self, request):
        fields = self.check(
            request.json,
            required=["query"],
            query=text(500),
            limit=integer(1, 100),
            tbs=google_period,
            includeDomains=list_of(host, 100),
            excludeDomains=list_of(host, 100),
            country=pattern("[A-Z]{2}"),
            sources=list_of(lambda source: named("web")(source) or named("news")(source), 1),
            timeout=integer(1),
            highlights=boolean,
            ignoreInvalidURLs=boolean,
            origin=anything,
        )
        self.require(not {"includeDomains", "excludeDomains"} <= set(fields), "send only one list of domains")
        hits = self.find(request, fields["query"], fields.get("limit", 10), fields.get("includeDomains"))
        web = [
            {"url": hit["url"], "title": hit["title"], "description": hit["snippet"], "position": position}
            for position, hit in enumerate(hits, 1)
        ]
        news = [
            {"url": hit["url"], "title": hit["title"], "snippet": hit["snippet"], "date": hit["date"]}
            for hit in hits
        ]
        is_news = any(map(named("news"), fields.get("sources", [])))
        self.require(not (is_news and "tbs" in fields), "tbs would be ignored")
        return Reply(
            200, {"success": True, "data": {"news": news} if is_news else {"web": web}, "creditsUsed": 2}
        )

    def fetch(self, request):
        fields = self.check(
            request.json,
            required=["url"],
            url=web_url,
            formats=list_of(named("markdown"), 1),
            onlyMainContent=boolean,
            parsers=list_of(shape(["type"], type=one_of("pdf"), maxPages=integer(1, 10_000)), 1),
            timeout=integer(1000, 300_000),
            maxAge=integer(0),
            storeInCache=boolean,
            skipTlsVerification=boolean,
            **dict.fromkeys(("removeBase64Images", "fastMode", "blockAds", "mobile"), boolean),
            origin=anything,
        )
        url = fields["url"]
        title, markdown = self.read(request, url)
        status = 200
        match request.fault:
            case "page_timeout":
                return error(408, "Scrape timed out", code="SCRAPE_TIMEOUT")
            case "page_not_found":
                status, markdown = 404, "# Not found"
            case "page_blocked":
                status, markdown = 403, "Just a moment..."
        metadata = {
            "title": title,
            "sourceURL": url,
            "url": url,
            "statusCode": status,
            "contentType": "text/html",
        }
        return Reply(200, {"success": True, "data": {"markdown": markdown, "metadata": metadata}})

    def usage(self, request):
        credits = {"remainingCredits": self.credit_of(request.key), "planCredits": self.allowance}
        period = {"billingPeriodStart": "2026-09-01T00:00:00Z", "billingPeriodEnd": "2026-10-01T00:00:00Z"}
        return Reply(200, {"success": True, "data": credits | period})
