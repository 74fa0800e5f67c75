"""The suites for engines that are programs. None is started: running and stopping one is core's work."""

import copy
from collections.abc import Mapping
from typing import Any

import httpx

from search_failover.plugin.engine import Context
from search_failover.plugin.programs import Invocation, ProgramOutput, Prompt
from search_failover.testing.attempts import Reading, Request, Setup, StandIn, attempt, context_for
from search_failover.testing.conformance.common import Checks, FetchChecks, SearchChecks
from search_failover.testing.scrubbing import traces_of

_BROKEN = {
    "no output": ProgramOutput(0, "", ""),
    "prose": ProgramOutput(0, "Let me look into that for you.", ""),
    "JSON that is cut off": ProgramOutput(0, '{"items": [{"url": "https://exa', ""),
    "an empty JSON object": ProgramOutput(0, "{}", ""),
    "a crash": ProgramOutput(139, "", "Segmentation fault"),
}


class _ProgramChecks(Checks):
    def test_the_request_reaches_the_program_only_as_data(self) -> None:
        invocation = self._invocation()
        assert set(invocation.arguments) & set(Prompt), "the arguments need Prompt.TEXT or Prompt.FILE"
        assert self._subject not in repr(invocation), "leave the query or URL out: core adds it, quoted"

    def test_it_leaves_running_and_cancelling_to_core(self) -> None:
        method = "fetch" if self.engine.role == "fetch" else "search"
        inherited = getattr(self.engine, method).__module__ == Invocation.__module__
        assert inherited, f"it must not override {method}; implement invocation and parse"

    def test_no_error_or_argument_holds_the_key(self) -> None:
        replies = [*(reply for _, reply in self.errors), *_BROKEN.values()]
        for text in (repr(self._invocation().arguments), *(str(self._read(reply)) for reply in replies)):
            assert not traces_of(self.key).search(text), f"it put the key in {text!r}"

    async def _ask(self, reply: ProgramOutput, request: Request, key: str) -> tuple[Reading, list[str]]:
        sent: list[str] = []

        async def run(invocation: Invocation, subject: str, context: Context[Any]) -> ProgramOutput:
            sent.append(repr(invocation))
            return reply

        engine: Any = copy.copy(self.engine)
        engine._run = run
        return await attempt(engine, request, self._context(key)), sent

    def _broken_replies(self) -> Mapping[str, ProgramOutput]:
        return _BROKEN

    def _context(self, key: str) -> Context[Any]:
        http = StandIn(httpx.Response(500)).client(self.engine)
        return context_for(self.engine, Setup(options=dict(self.options)), http, key)

    def _invocation(self) -> Invocation:
        engine: Any = self.engine
        invocation: Invocation = engine.invocation(self.request, self._context(self.key))
        return invocation


class ProgramSearchConformance(SearchChecks, _ProgramChecks):
    """Set `engine`, and `answer`, `empty` and `errors` to `ProgramOutput` values."""


class ProgramFetchConformance(FetchChecks, _ProgramChecks):
    """Set `engine`, and `answer`, `missing` and `errors` to `ProgramOutput` values."""
