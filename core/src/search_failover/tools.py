"""The MCP tools as plain functions, to hand to an agent framework as they are.

They return the MCP tools' text, and a failure or a bad argument is such a text too, never an exception.
"""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar, Unpack

from pydantic import Field, WithJsonSchema

from search_failover.blocking import shared_worker
from search_failover.calls.arguments import FETCH, SEARCH, Argument, FetchToolOptions, SearchToolOptions, Tool
from search_failover.calls.tool_text import call_tool
from search_failover.gateway import Gateway
from search_failover.models.notes import Remark

__all__ = ["web_fetch", "web_fetch_async", "web_search", "web_search_async"]

F = TypeVar("F", bound=Callable[..., Any])
_TYPES = {"string": str, "integer": int, "boolean": bool, "array": list[str]}


def _annotation(argument: Argument, *, required: bool) -> Any:
    kind: Any = _TYPES[argument.kind]
    if choices := [choice for choice in argument.choices if choice != "image"]:
        # A Literal would have the framework refuse spellings that the gateway takes, such as "past week".
        kind = Annotated[str, WithJsonSchema({"type": "string", "enum": choices})]
    return Annotated[kind if required else kind | None, Field(description=argument.help)]


def _described_as(tool: Tool) -> Callable[[F], F]:
    """Gives a function the tool's docstring, signature and annotations, which frameworks read."""
    annotations = {
        name: _annotation(argument, required=name == tool.subject)
        for name, argument in tool.arguments.items()
        if argument.for_models
    }
    subject, *options = annotations
    parameters = [
        inspect.Parameter(subject, inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=annotations[subject]),
        *(
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotations[name]
            )
            for name in options
        ),
    ]

    def describe(function: F) -> F:
        function.__doc__ = tool.description
        function.__annotations__ = {**annotations, "return": str}
        vars(function)["__signature__"] = inspect.Signature(parameters, return_annotation=str)
        return function

    return describe


async def _text_of(gateway: Gateway, tool: Tool, subject: str, options: Mapping[str, object]) -> str:
    result = await call_tool(tool, {tool.subject: subject, **options}, getattr(gateway, tool.name))
    if result.reply and result.images:
        result.reply.meta.add_notes([Remark.TEXT_ONLY()])
        return result.reply.to_text()
    return result.text


@_described_as(SEARCH)
def web_search(query: str, **options: Unpack[SearchToolOptions]) -> str:
    return shared_worker().run(_text_of, SEARCH, query, options)


@_described_as(SEARCH)
async def web_search_async(query: str, **options: Unpack[SearchToolOptions]) -> str:
    return await shared_worker().run_async(_text_of, SEARCH, query, options)


@_described_as(FETCH)
def web_fetch(url: str, **options: Unpack[FetchToolOptions]) -> str:
    return shared_worker().run(_text_of, FETCH, url, options)


@_described_as(FETCH)
async def web_fetch_async(url: str, **options: Unpack[FetchToolOptions]) -> str:
    return await shared_worker().run_async(_text_of, FETCH, url, options)
