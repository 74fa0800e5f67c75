"""A call as a model makes it, and the text that the model gets back, for MCP and for Python agents alike.

It is light to import, so that a server can list its tools before it loads the rest.
"""

import logging
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from search_failover.calls.arguments import Tool
from search_failover.models.errors import CallFailed, GatewayError, PastTheEnd
from search_failover.models.notes import Note, in_words

if TYPE_CHECKING:
    from search_failover.models.values import FetchReply, Image, SearchReply

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class ToolText:
    """What came of a model's call. It has no `reply` if the call was refused."""

    text: str
    is_error: bool
    reply: "SearchReply | FetchReply | None" = None

    @property
    def images(self) -> "list[Image]":
        """The pictures that were asked for, in the order of their pages."""
        return [page.image for page in getattr(self.reply, "each_page", ()) if page.image]


async def call_tool(
    tool: Tool, sent: Mapping[str, object], ask: Callable[..., Awaitable["SearchReply | FetchReply"]]
) -> ToolText:
    """`ask` is a gateway's method for the tool. Whatever goes wrong is in the result, and never raised."""
    subject, options, ignored = tool.sort(sent, from_model=True)
    try:
        reply, failed = await ask(subject, **options), False
    except CallFailed as failure:
        reply, failed = failure.reply, True
    except Exception as error:
        return tool_error(tool.name, error, *ignored)
    reply.meta.add_notes(ignored)
    return ToolText(reply.to_text(), failed, reply)


def tool_error(tool: str, error: Exception, *notes: Note) -> ToolText:
    """Some hosts do not show the model that a result is an error, so the text must."""
    if not isinstance(error, GatewayError):
        log.error("The %s tool failed", tool, exc_info=error)
        return ToolText(f"Error: {tool} failed inside the gateway ({type(error).__name__}).", True)
    start = "Error:" if isinstance(error, PastTheEnd) else "Error, and no engine was asked."
    return ToolText(f"{start} {in_words([error.note, *notes])}", True)
