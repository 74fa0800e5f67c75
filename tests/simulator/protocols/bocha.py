import re

from ..messages import Reply
from ..provider import Provider
from ..rules import boolean, host, integer, pattern, separated, text


def error(status, message):
    return Reply(status, {"code": str(status), "message": message, "log_id": "simulated"})


class Bocha(Provider):
    key_format = "sk-{:.32}"
    allowance = 10
    routes = {("POST", "/v1/web-search"): "search", ("GET", "/v1/fund/remaining"): "usage"}
    errors = {
        "auth_failure": error(401, "Invalid API KEY"),
        "quota_exhausted": error(403, "You do not have enough money or package quota"),
        "rate_limited": error(429, "You have reached the request limit"),
        "server_error": error(500, "Internal error"),
        "request_error": error(400, "Missing parameter query"),
    }

    def authenticate(self, request):
        return super().authenticate(request) if request.key else error(400, "The API KEY is missing")

    def invalid(self, problem):
        return error(400, problem)

    def search(self, request):
        fields = self.check(
            request.json,
            required=["query"],
            query=text(),
            count=integer(1, 50),
            freshness=pattern(r"one(Day|Week|Month|Year)|noLimit|\d{4}-\d\d-\d\d(\.\.\d{4}-\d\d-\d\d)?"),
            include=separated(host, 20),
            exclude=separated(host, 20),
            summary=boolean,
        )
        domains = re.split("[,|]", fields["include"]) if "include" in fields else ()
        hits = self.find(
            request, fields["query"], fields.get("count", 10), domains, "%Y-%m-%dT00:00:00+08:00"
        )
        value = [
            {
                "name": hit["title"],
                "url": hit["url"],
                "snippet": hit["snippet"][:100],
                "datePublished": hit["date"],
            }
            | ({"summary": hit["snippet"]} if fields.get("summary") else {})
            for hit in hits
        ]
        data = {"_type": "SearchResponse", "queryContext": {"originalQuery": fields["query"]}}
        if value:
            data["webPages"] = {
                "totalEstimatedMatches": 10_000_000,
                "value": value,
                "someResultsRemoved": True,
            }
        return Reply(200, {"code": 200, "log_id": "simulated", "msg": None, "data": data})

    def usage(self, request):
        return Reply(
            200, {"success": True, "code": "200", "data": {"remaining": self.credit_of(request.key)}}
        )
