"""Posts on X, through the Grok Build CLI and the user's own login."""

import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from search_failover import (
    ANY_FRESHNESS,
    RESULTS_SCHEMA,
    AuthFailure,
    Context,
    EngineError,
    Filters,
    Hit,
    Invocation,
    ProgramOptions,
    ProgramOutput,
    ProgramSearchEngine,
    Prompt,
    QuotaExhausted,
    RateLimited,
    RequestError,
    SearchEngine,
    SearchRequest,
    ServerError,
    hookimpl,
    last_json_object,
    post_instructions,
    supported_posts,
    written_hits,
)

# X search runs on xAI's side, so no local tool is needed. `--tools` would switch X search off.
REMOVED_TOOLS = ("run_terminal_cmd", "search_replace", "read_file", "grep", "list_dir", "web_fetch", "Agent")
DENIED = ("Bash", "Edit", "Write", "Read", "Grep", "WebFetch", "MCPTool")
BAD_FLAG_EXIT = 2
STATUS = r"(?:status|http|code|\()[ :]*"
# The CLI gives no error codes. The first match wins: quota messages mention limits and statuses too.
FAILURES: dict[str, type[EngineError]] = {
    rf"not signed in|requires a grok subscription|{STATUS}401\b": AuthFailure,
    r"free grok build usage limit|free-usage-exhausted|usage balance exhausted": QuotaExhausted,
    rf"out of credits|spending[ -]limit|{STATUS}402\b": QuotaExhausted,
    rf"rate limit|too many requests|{STATUS}429\b": RateLimited,
    rf"unknown model|{STATUS}40[034]\b": RequestError,
}


class GrokOptions(ProgramOptions):
    model: str | None = None
    effort: str | None = None
    auto_approve: bool = False


class Grok(ProgramSearchEngine):
    name = "grok"
    aliases = ("grok-cli",)
    role = "social"
    position = 920
    program = "grok"
    options = GrokOptions
    filters = Filters(ANY_FRESHNESS, after=True, before=True, country=True, language=True)
    timeout_ms = 120_000

    def missing(self, options: GrokOptions, environ: Mapping[str, str]) -> str | None:
        if absent := super().missing(options, environ):
            return absent
        home = environ.get("USERPROFILE" if sys.platform == "win32" else "HOME") or Path.home()
        login = Path(environ.get("GROK_HOME") or Path(home, ".grok"), "auth.json")
        return None if login.is_file() else "it is not signed in; run `grok login`"

    def invocation(self, request: SearchRequest, context: Context[GrokOptions]) -> Invocation:
        options = context.options
        arguments = [
            *("--json-schema", json.dumps(RESULTS_SCHEMA)),
            *("--no-auto-update", "--no-subagents"),
            *("--disallowed-tools", ",".join(REMOVED_TOOLS)),
            *(word for rule in DENIED for word in ("--deny", rule)),
            *(("-m", options.model) if options.model else ()),
            *(("--effort", options.effort) if options.effort else ()),
            *(("--always-approve",) if options.auto_approve else ()),
        ]
        return Invocation(
            post_instructions(request, context.now),
            ["--prompt-file", Prompt.FILE, *arguments],
            environ={"GROK_MEMORY": "0"},
        )

    def parse(
        self, output: ProgramOutput, request: SearchRequest, context: Context[GrokOptions]
    ) -> list[Hit]:
        reply = last_json_object(output.stdout, "structuredOutput", "stopReason", "type") or {}
        if reply.get("type") == "error":
            message = str(reply.get("message"))
            raise _failure(message, message)
        if not reply or output.exit_code:
            usual = RequestError if output.exit_code == BAD_FLAG_EXIT else ServerError
            raise _failure(output.stderr, output.complaint, usual)
        # A run that was cut short may have left a placeholder that looks like an answer.
        if (stop := reply.get("stopReason", "end_turn")) not in ("end_turn", "EndTurn"):
            raise ServerError(f"the run ended without an answer: {stop}")
        hits = written_hits(reply.get("structuredOutput"), reply.get("text"))
        context.notes.append("A model wrote these links and texts; check a post before quoting it.")
        return supported_posts(hits, request, context)


def _failure(said: str, detail: str, usual: type[EngineError] = ServerError) -> EngineError:
    kind = next((kind for words, kind in FAILURES.items() if re.search(words, said, re.IGNORECASE)), usual)
    if kind is AuthFailure and "subscription" not in said:
        return AuthFailure("not signed in; run `grok login`")
    return kind(detail)


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [Grok()]
