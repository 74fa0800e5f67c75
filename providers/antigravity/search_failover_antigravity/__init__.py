"""Search and page reading through the Antigravity CLI and the user's own Google login."""

import json
import math
import re
from dataclasses import replace
from typing import Any

from search_failover import (
    ANY_FRESHNESS,
    RESULTS_SCHEMA,
    Context,
    FetchEngine,
    Filters,
    Hit,
    Invocation,
    Page,
    PageError,
    PageRequest,
    Post,
    ProgramEngine,
    ProgramFetchEngine,
    ProgramOptions,
    ProgramOutput,
    ProgramSearchEngine,
    Prompt,
    SearchEngine,
    SearchRequest,
    ServerError,
    hookimpl,
    last_json_object,
    object_schema,
    results_instructions,
    written_hits,
)
from search_failover_antigravity.replies import finished_reply, refuse_if_denied

PAGE_SCHEMA = object_schema(read="boolean", title="string", content="string")
SEARCH_TASK = (
    "Search the web for the input with your web search tool, and open no pages. "
    "Each item is one search result: its title, its url, and as snippet what the result says."
)
FETCH_TASK = (
    "Read the page whose URL is the input with your URL reading tool, and no other page. Give its title, and "
    "as content its main text in Markdown, word for word: do not summarise, and never write from memory. "
    "If you cannot read it, or it is an error page, a login or a bot check, set read to false. "
    "Run no commands and touch no files. Reply with the JSON object alone."
)


class AntigravityOptions(ProgramOptions):
    model: str | None = None
    auto_approve: bool = False


class Antigravity(ProgramEngine):
    name = "antigravity"
    aliases = ("antigravity-cli", "agy")
    position = 910
    last_resort = True
    program = "agy"
    options = AntigravityOptions
    timeout_ms = 90_000

    def _ask(
        self, instructions: str, schema: dict[str, Any], context: Context[AntigravityOptions]
    ) -> Invocation:
        options = context.options
        arguments = [
            *("--disable-slash-commands", "--output-format", "json"),
            *("--json-schema", json.dumps(schema)),
            # Core keeps the deadline. This one ends the run should core itself be killed.
            *("--print-timeout", f"{math.ceil(context.timeout)}s"),
            *(("--model", options.model) if options.model else ()),
            *(("--dangerously-skip-permissions",) if options.auto_approve else ()),
        ]
        return Invocation(instructions, ["-p", Prompt.TEXT, *arguments])


class AntigravitySearch(Antigravity, ProgramSearchEngine):
    filters = Filters(
        ANY_FRESHNESS,
        include_domains=20,
        exclude_domains=20,
        after=True,
        before=True,
        topic=("news",),
        country=True,
        language=True,
    )

    def invocation(self, request: SearchRequest, context: Context[AntigravityOptions]) -> Invocation:
        return self._ask(results_instructions(SEARCH_TASK, request, context.now), RESULTS_SCHEMA, context)

    def parse(
        self, output: ProgramOutput, request: SearchRequest, context: Context[AntigravityOptions]
    ) -> list[Hit]:
        reply = finished_reply(output)
        answer = reply.get("structured_output") or last_json_object(reply.get("response"), "items")
        refuse_if_denied(reply, "search_web", answered=isinstance(answer, dict) and bool(answer.get("items")))
        hits = written_hits(reply.get("structured_output"), reply.get("response"))
        context.notes.append("A model wrote these links and texts; fetch a page before relying on it.")
        if request.freshness:
            context.notes.append(f"freshness={request.freshness} was asked for, but cannot be checked.")
        elif request.after or request.before:
            context.notes.append("The dates were asked for, but cannot be checked.")
        return [_checked(hit, context) for hit in hits]


class AntigravityFetch(Antigravity, ProgramFetchEngine):
    def invocation(self, request: PageRequest, context: Context[AntigravityOptions]) -> Invocation:
        return self._ask(FETCH_TASK, PAGE_SCHEMA, context)

    def parse(
        self, output: ProgramOutput, request: PageRequest, context: Context[AntigravityOptions]
    ) -> Page:
        reply = finished_reply(output)
        answer = reply.get("structured_output") or last_json_object(reply.get("response"), "content")
        page = answer if isinstance(answer, dict) else {}
        content = page.get("content")
        unread = page.get("read") is False
        refuse_if_denied(reply, "read_url", answered=bool(content) and not unread)
        if unread:
            raise PageError("the model could not read the page")
        if not isinstance(content, str):
            raise ServerError("the model gave no usable answer")
        context.notes.append("A model copied this page out, so it may be shortened or reworded.")
        return Page(content, page.get("title"))


def _checked(hit: Hit, context: Context[AntigravityOptions]) -> Hit:
    """The CLI keeps no record of what it found, so only a link that refutes itself can be dropped."""
    if post := Post.at(hit.url):
        url = post.url if post.could_exist(context.now) else None
        return replace(hit, url=url, published=post.time, source="x.com")
    abridged = isinstance(hit.url, str) and re.search(r"(?:\.\.\.|…)/?$|/(?:\.\.\.|…)/|\s", hit.url.strip())
    return replace(hit, url=None) if abridged else hit


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [AntigravitySearch()]


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [AntigravityFetch()]
