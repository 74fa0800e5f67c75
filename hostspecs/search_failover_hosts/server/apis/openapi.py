"""The OpenAPI document of our own API, made from the declared arguments and the replies' models."""

from functools import cache
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from search_failover import FetchReply, SearchReply, Status
from search_failover.hosting import FETCH, SEARCH, Tool
from search_failover_hosts import __version__
from search_failover_hosts.server.errors import ErrorCode

Json = dict[str, Any]
_REFERENCE = "#/components/schemas/{model}"


class _FromFields(GenerateJsonSchema):
    def ser_schema(self, schema: Any) -> None:
        """A model's own serializer would leave it described as just an object."""


@cache
def document() -> Json:
    _, models = models_json_schema(
        [(model, "serialization") for model in (SearchReply, FetchReply, Status)],
        ref_template=_REFERENCE,
        schema_generator=_FromFields,
    )
    error = {
        "type": "object",
        "properties": {
            "error": {"type": "string", "description": "What happened, and what would fix it."},
            "code": {"type": "string", "enum": list(ErrorCode)},
            "meta": _reference("Meta"),
            "more": {"type": "array", "items": _reference("FetchReply")},
        },
        "required": ["error", "code"],
    }
    status = {"operationId": "status", "summary": "Each engine's state, quota and fix."}
    return {
        "openapi": "3.1.0",
        "info": {"title": "search-failover", "version": __version__},
        "paths": {
            "/v1/search": _operations(SEARCH, "SearchReply", "Search the web."),
            "/v1/fetch": _operations(FETCH, "FetchReply", "Read a page as Markdown."),
            "/v1/status": {"get": status | _responses("Status")},
        },
        "components": {
            "schemas": models["$defs"] | {"Error": error},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{"token": []}, {}],
    }


def _operations(tool: Tool, reply: str, summary: str) -> Json:
    schemas = {name: argument.schema() for name, argument in tool.arguments.items()}
    parameters = [
        {"name": name, "in": "query", "required": name == tool.subject, "schema": schema}
        for name, schema in schemas.items()
    ]
    body = {"required": True, **_json({"type": "object", "properties": schemas, "required": [tool.subject]})}
    shared = {"summary": summary, **_responses(reply)}
    return {
        "get": {"operationId": f"get_{tool.name}", "parameters": parameters, **shared},
        "post": {"operationId": tool.name, "requestBody": body, **shared},
    }


def _responses(reply: str) -> Json:
    failure = "There is no answer, which is not evidence that nothing exists."
    return {
        "responses": {
            "200": {"description": "The answer.", **_json(_reference(reply))},
            "default": {"description": failure, **_json(_reference("Error"))},
        }
    }


def _json(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}


def _reference(model: str) -> Json:
    return {"$ref": _REFERENCE.format(model=model)}
