"""Both regions on one port: `search-prime` is held to Z.AI's schema, the other backends to China's."""

from ..messages import Reply
from ..provider import Provider
from ..rules import boolean, host, integer, one_of, text


def error(status, code, message):
    return Reply(status, {"error": {"code": code, "message": message}})


def chinese_date(day):
    return f"{day.year}年{day.month}月{day.day}日"


class Zhipu(Provider):
    key_format = "{:.32}.{:.16}"
    routes = {("POST", "/api/paas/v4/web_search"): "search"}
    errors = {
        "auth_failure": error(401, "1002", "Authorization Token非法"),
        "quota_exhausted": error(429, "1113", "余额不足，请充值。"),
        "rate_limited": error(429, "1302", "并发数过高"),
        "server_error": error(500, "500", "内部错误"),
        "request_error": error(400, "1210", "参数有误"),
    }

    def invalid(self, problem):
        return error(400, "1214", problem)

    def search(self, request):
        fields = self.check(
            request.json,
            required=["search_query", "search_engine"],
            search_query=text(70),
            search_engine=one_of(
                "search_std", "search_pro", "search_pro_sogou", "search_pro_quark", "search-prime"
            ),
            search_intent=boolean,
            content_size=one_of("medium", "high"),
            count=integer(1, 50),
            search_recency_filter=one_of("oneDay", "oneWeek", "oneMonth", "oneYear", "noLimit"),
            search_domain_filter=host,
        )
        backend, count, domain = (
            fields["search_engine"],
            fields.get("count", 10),
            fields.get("search_domain_filter"),
        )
        self.require(
            ("search_intent" in fields) == (backend != "search-prime"), "search_intent is only for China"
        )
        self.require(backend != "search_pro_sogou" or count % 10 == 0, "count must be a multiple of 10")
        self.require(backend != "search_pro_quark" or not domain, "search_domain_filter is not supported")
        hits = self.find(request, fields["search_query"], count, domain and [domain], chinese_date)
        results = [
            {
                "title": hit["title"],
                "link": hit["url"],
                "content": hit["snippet"],
                "publish_date": hit["date"] or "",
            }
            | {"media": "", "icon": "", "refer": f"ref_{number}"}
            for number, hit in enumerate(hits, 1)
        ]
        intent = {
            "query": fields["search_query"],
            "intent": "SEARCH_ALWAYS",
            "keywords": fields["search_query"],
        }
        return Reply(
            200,
            {"id": "simulated", "created": 1790000000, "search_intent": [intent], "search_result": results},
        )
