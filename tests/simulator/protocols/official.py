"""DeepSeek's Search API, its Messages route and its balance."""

from datetime import timedelta

from ..messages import Reply
from ..provider import Provider
from ..rules import anything, integer, list_of, one_of, shape, text

MESSAGES = "/anthropic/v1/messages"


def error(status, message, kind="invalid_request_error"):
    return Reply(
        status, {"error": {"message": message, "type": kind, "param": None, "code": "invalid_request_error"}}
    )


def chinese_midnight_in_utc(day):
    return f"{day - timedelta(1)}T16:00:00+00:00"


class DeepSeek(Provider):
    key_format = "sk-{:.32}"
    allowance = 110
    routes = {
        ("POST", "/v1/tools/search"): "search",
        ("POST", MESSAGES): "search",
        ("GET", "/user/balance"): "usage",
    }
    errors = {
        "auth_failure": error(401, "Authentication Fails", "authentication_error"),
        "quota_exhausted": error(402, "Insufficient Balance"),
        "rate_limited": error(429, "Too many requests"),
        "server_error": error(503, "Server overloaded"),
        "request_error": error(400, "'count' must be between 1 and 50"),
    }

    def authenticate(self, request):
        if request.path == MESSAGES:
            request.key = request.headers.get("x-api-key")
        return super().authenticate(request)

    def error(self, outcome, request):
        if outcome == "auth_failure" and request.key:
            message = f"Authentication Fails, Your api key: ****{request.key[-4:]} is invalid"
            return error(401, message, "authentication_error")
        return self.errors[outcome]

    def invalid(self, problem):
        return error(400, problem)

    def search(self, request):
        if request.path == MESSAGES:
            return self.message(request)
        fields = self.check(request.json, required=["query"], query=text(128), count=integer(1, 50))
        results = [
            {
                "title": hit["title"],
                "url": f"{hit['url']}#4",
                "snippet": hit["snippet"],
                "summary": hit["snippet"],
            }
            | {"date": hit["date"], "content": "", "site_name": None, "authority": 3, "rerank_score": 1.9}
            for hit in self.find(
                request, fields["query"], fields.get("count", 10), (), chinese_midnight_in_utc
            )
        ]
        return Reply(200, {"results": results})

    def message(self, request):
        self.require(
            request.headers.get("anthropic-version") == "2023-06-01", "anthropic-version is required"
        )
        tool = shape(
            ["type", "name"],
            type=one_of("web_search_20250305"),
            name=one_of("web_search"),
            max_uses=integer(1),
        )
        fields = self.check(
            request.json,
            required=["model", "max_tokens", "messages", "tools"],
            model=text(),
            max_tokens=integer(1),
            thinking=anything,
            messages=list_of(shape(["role", "content"], role=one_of("user"), content=text()), 1, least=1),
            tools=list_of(tool, 1, least=1),
        )
        query = fields["messages"][0]["content"].split(": ", 1)[-1]
        hits = self.find(request, query, 10, (), "%B %d, %Y")
        found = [
            {"type": "web_search_result", "url": hit["url"], "title": hit["title"], "page_age": hit["date"]}
            for hit in hits
        ]
        citations = [{"url": hit["url"], "cited_text": hit["snippet"]} for hit in hits]
        content = [
            {"type": "server_tool_use", "id": "tool_1", "name": "web_search", "input": {"query": query}},
            {"type": "web_search_tool_result", "tool_use_id": "tool_1", "content": found},
            {"type": "text", "text": "See https://invented.example/ too.", "citations": citations},
        ]
        return Reply(
            200, {"type": "message", "role": "assistant", "content": content, "stop_reason": "end_turn"}
        )

    def usage(self, request):
        left = self.credit_of(request.key)
        row = {"currency": "CNY", "total_balance": f"{left:.2f}", "granted_balance": "0.00"}
        return Reply(
            200, {"is_available": left > 0, "balance_infos": [row | {"topped_up_balance": f"{left:.2f}"}]}
        )
