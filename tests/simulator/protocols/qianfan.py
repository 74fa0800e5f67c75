from ..messages import Reply
from ..provider import Provider
from ..rules import host, integer, iso_day, list_of, one_of, shape, text


def error(status, code, message):
    return Reply(status, {"request_id": "simulated", "code": code, "message": message})


def within_72_units(value):
    """The real service silently drops the rest; refusing makes the loss visible."""
    return text()(value) and sum(1 if character.isascii() else 2 for character in value) <= 72


class Qianfan(Provider):
    key_format = "bce-v3/ALTAK-{:.21}/{:.32}"
    routes = {("POST", "/v2/ai_search/web_search"): "search"}
    errors = {
        "auth_failure": error(401, 216003, "Authentication error: InvalidHTTPAuthHeader"),
        "quota_exhausted": error(429, "QUOTA_USER_DAILY_FREE", "Daily free quota exceeded"),
        "rate_limited": error(429, "RATE_LIMIT_SEARCH_QPS", "Too many requests"),
        "server_error": error(200, "InternalError", "Internal error"),
        "request_error": error(400, "InvalidArgument", "Invalid parameter"),
    }

    def invalid(self, problem):
        return error(400, "InvalidArgument", problem)

    def search(self, request):
        fields = self.check(
            request.json,
            required=["messages", "search_source"],
            messages=list_of(
                shape(["role", "content"], role=one_of("user"), content=within_72_units), 1, least=1
            ),
            search_source=one_of("baidu_search_v2"),
            resource_type_filter=list_of(
                shape(["type", "top_k"], type=one_of("web"), top_k=integer(1, 50)), 1, least=1
            ),
            search_recency_filter=one_of("week", "month", "semiyear", "year"),
            search_filter=shape(
                match=shape(site=list_of(host, 100)),
                range=shape(page_time=shape(["gte", "lte"], gte=iso_day, lte=iso_day)),
            ),
            block_websites=list_of(host, 100),
        )
        count = fields.get("resource_type_filter", [{"top_k": 20}])[0]["top_k"]
        domains = fields.get("search_filter", {}).get("match", {}).get("site")
        hits = self.find(request, fields["messages"][0]["content"], count, domains, "%Y-%m-%d 02:00:00")
        references = [
            {"id": number, "type": "web", "title": hit["title"], "url": hit["url"], "date": hit["date"]}
            | {"content": hit["snippet"], "icon": None, "web_anchor": ""}
            for number, hit in enumerate(hits, 1)
        ]
        return Reply(200, {"request_id": "simulated", "references": references})
