"""The Responses API with the x_search tool."""

import json
from datetime import UTC, datetime, timedelta

from ..messages import Reply
from ..provider import Provider
from ..rules import anything, boolean, integer, iso_day, list_of, one_of, shape, text


def error(status, code, message):
    return Reply(status, {"code": code, "error": message})


def post_id(moment, serial=0):
    """The id of a post written at `moment`."""
    return (round(moment.timestamp() * 1000) - 1_288_834_974_657 << 22) + serial


def response(answer, cited=(), *, searched=True, status="completed"):
    """A reply whose message is `answer`, as JSON unless it is text, and whose search cited these ids."""
    call = {"type": "custom_tool_call", "call_id": "xs_call_1", "name": "x_keyword_search", "input": "{}"}
    part = {
        "type": "output_text",
        "text": answer if isinstance(answer, str) else json.dumps(answer),
        "annotations": [{"type": "url_citation", "url": f"https://x.com/i/status/{id}"} for id in cited],
    }
    message = {"type": "message", "role": "assistant", "content": [part]}
    return Reply(
        200, {"object": "response", "status": status, "output": [call, message] if searched else [message]}
    )


class Xai(Provider):
    key_format = "xai-{}"
    routes = {("POST", "/v1/responses"): "search"}
    errors = {
        "auth_failure": error(400, "invalid-argument", "Incorrect API key provided."),
        "quota_exhausted": error(
            429,
            "Some resource has been exhausted",
            "Your team 0a1b has either used all available credits or reached its monthly spending limit.",
        ),
        "rate_limited": error(429, "resource-exhausted", "Too many requests for this model."),
        "server_error": error(503, "unavailable", "The model is overloaded."),
        "request_error": error(404, "not-found", "That model does not exist."),
    }

    def authenticate(self, request):
        if not request.key:
            return error(401, "unauthenticated:no-credentials", "No credentials presented.")
        return super().authenticate(request)

    def invalid(self, problem):
        return error(422, "invalid-argument", problem)

    def search(self, request):
        output = shape(
            ["type", "name", "schema"],
            type=one_of("json_schema"),
            name=text(),
            schema=anything,
            strict=boolean,
        )
        fields = self.check(
            request.json,
            required=["model", "input", "tools"],
            model=text(),
            input=list_of(shape(["role", "content"], role=one_of("user"), content=text()), 1, least=1),
            tools=list_of(
                shape(["type"], type=one_of("x_search"), from_date=iso_day, to_date=iso_day), 1, least=1
            ),
            text=shape(["format"], format=output),
            max_turns=integer(1),
            store=boolean,
        )
        query = json.loads(fields["input"][0]["content"].splitlines()[-1])
        since = datetime.fromisoformat(fields["tools"][0].get("from_date", "2026-09-14")).replace(tzinfo=UTC)
        hits = self.find(request, query)
        ids = [post_id(since + timedelta(hours=12), serial) for serial in range(len(hits))]
        items = [
            {"title": hit["title"], "url": f"https://x.com/someone/status/{id}", "snippet": hit["snippet"]}
            for hit, id in zip(hits, ids, strict=True)
        ]
        return response({"searched": True, "items": items}, ids)
