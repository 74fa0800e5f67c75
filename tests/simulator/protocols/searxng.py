from ..messages import Reply
from ..provider import Provider
from ..rules import digits, one_of, pattern, text


class SearXNG(Provider):
    routes = {("GET", "/search"): "search", ("POST", "/search"): "search", ("GET", "/config"): "usage"}
    engines = [
        {"name": "bing", "enabled": True, "categories": ["general", "news"], "time_range_support": True}
    ]
    errors = {
        "auth_failure": Reply(401, "<!doctype html><title>401 Authorization Required</title>"),
        "rate_limited": Reply(429, "Too Many Requests", {"Content-Type": "text/plain"}),
        "server_error": Reply(500, {"error": "search error"}),
        "request_error": Reply(400, {"error": "No query"}),
    }

    def authenticate(self, request):
        return None

    def invalid(self, problem):
        return Reply(400, {"error": problem})

    def usage(self, request):
        return Reply(200, {"engines": self.engines})

    def search(self, request):
        fields = self.check(
            request.params,
            required=["q"],
            q=text(),
            format=one_of("json", "html"),
            categories=one_of("general", "news"),
            locale=one_of("en"),
            time_range=one_of("day", "week", "month", "year"),
            language=pattern("all|auto|[a-z]{2,3}(-[a-zA-Z]{2})?"),
            safesearch=digits(0, 2),
            pageno=digits(1, 100),
        )
        if any(word.startswith("!!") for word in fields["q"].split()):
            return Reply(302, "", {"Location": "https://elsewhere.example/"})
        if fields.get("format") != "json":
            return Reply(200, "<!DOCTYPE html><title>SearXNG</title>")
        results = [
            {
                "url": hit["url"],
                "title": hit["title"],
                "content": hit["snippet"],
                "publishedDate": hit["date"],
            }
            | {"engine": "bing", "engines": ["bing"], "score": 1.0, "category": "general"}
            for hit in self.find(request, fields["q"], 20, (), "%Y-%m-%dT00:00:00")
        ]
        lists = ("answers", "corrections", "infoboxes", "suggestions", "unresponsive_engines")
        return Reply(200, {"query": fields["q"], "results": results} | {name: [] for name in lists})
