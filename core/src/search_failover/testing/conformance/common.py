"""The checks that hold however an engine reaches its provider."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, ClassVar

from search_failover.models.errors import AuthFailure, EngineError, PageError
from search_failover.models.outcomes import ACCOUNT_FAULTS
from search_failover.models.values import PageRequest, SearchRequest
from search_failover.plugin.engine import Engine, SearchEngine
from search_failover.plugin.validation import fact_mistakes
from search_failover.testing.attempts import Reading, Request


class Checks(ABC):
    # Replies are read from the class, so that one that is a function does not become a method.
    engine: ClassVar[Engine]
    answer: ClassVar[Any]
    """The reply when all goes well."""
    errors: ClassVar[Sequence[tuple[type[EngineError], Any]]] = ()
    """Each failure that the provider documents, after the class that it must be raised as."""
    options: ClassVar[Mapping[str, Any]] = {}
    key: ClassVar[str] = "k3y-7Qm2Xv9Lp4Rt8Zw1Nc6Hb5Jd0Fs"
    """Set a made-up key of another shape if the engine takes keys apart."""
    keyless: ClassVar[bool] = False
    """Set this in a second suite for an engine that also works without a key."""
    request: ClassVar[SearchRequest | PageRequest]

    def test_its_facts_are_valid(self) -> None:
        mistakes = fact_mistakes(self.engine)
        assert not mistakes, "; ".join(mistakes)
        cost = self.engine.cost(self.request, self.engine.options.model_validate(self.options))
        assert cost >= 0, "cost must not be negative"

    def test_an_answer_is_read(self) -> None:
        self._expect("ok", type(self).answer, "`answer`")

    def test_each_error_has_its_class(self) -> None:
        if self._has_key:
            assert AuthFailure in dict(self.errors), "`errors` needs the reply to a wrong key, an AuthFailure"
        for number, (kind, reply) in enumerate(self.errors):
            reading = self._expect(kind.outcome, reply, f"errors[{number}]")
            raised = type(reading.error).__name__
            assert isinstance(reading.error, kind), f"errors[{number}] must be {kind.__name__}, not {raised}"

    @abstractmethod
    async def _ask(self, reply: Any, request: Request, key: str) -> tuple[Reading, list[str]]:
        """What the engine makes of `reply`, and each thing that it sent, spelled out."""

    @abstractmethod
    def _broken_replies(self) -> Mapping[str, Any]: ...

    @property
    def _has_key(self) -> bool:
        return bool(self.engine.key_variable) and not self.keyless

    @property
    def _subject(self) -> str:
        return self.request.query if isinstance(self.request, SearchRequest) else self.request.url

    def _run(self, reply: Any, request: Request, key: str = "") -> tuple[Reading, list[str]]:
        return asyncio.run(self._ask(reply, request, (key or self.key) if self._has_key else ""))

    def _read(self, reply: Any) -> Reading:
        return self._run(reply, self.request)[0]

    def _sent(self, request: Request = None, key: str = "") -> list[str]:
        return self._run(type(self).answer, request or self.request, key)[1]

    def _read_cleanly(self, reply: Any, case: str) -> Reading:
        reading = self._read(reply)
        assert not reading.flaws, f"given {case}, {'; '.join(reading.flaws)}"
        return reading

    def _expect(self, outcome: str, reply: Any, case: str) -> Reading:
        reading = self._read_cleanly(reply, case)
        assert reading.outcome == outcome, f"{case} must be read as {outcome}, not {reading}"
        return reading


class SearchChecks(Checks):
    engine: ClassVar[SearchEngine]
    empty: ClassVar[Any]
    """The reply when the provider searched and found nothing."""
    request: ClassVar[SearchRequest] = SearchRequest("conformance")

    def test_an_empty_reply_is_no_results(self) -> None:
        self._expect("no_results", type(self).empty, "`empty`")

    def test_a_broken_reply_is_a_failure(self) -> None:
        for case, reply in self._broken_replies().items():
            self._expect("server_error", reply, case)

    def test_each_declared_filter_is_sent(self) -> None:
        seen = [self._sent()]
        for declared, request in self._filtered_requests():
            sent = self._sent(request)
            assert sent not in seen, f"it declares {declared}, which makes no difference to what it sends"
            seen.append(sent)

    def _filtered_requests(self) -> Iterator[tuple[str, SearchRequest]]:
        filters = self.engine.filters_for(self.request, self._has_key)
        for freshness in filters.freshness:
            yield f"freshness {freshness}", replace(self.request, freshness=freshness)
        if filters.include_domains:
            yield "include_domains", replace(self.request, include_domains=("example.org",))
        if filters.exclude_domains:
            yield "exclude_domains", replace(self.request, exclude_domains=("example.org",))
        if filters.after:
            yield "after", replace(self.request, after=date(2001, 2, 3))
        if filters.before:
            yield "before", replace(self.request, before=date(2020, 2, 3))
        for topic in filters.topic:
            yield f"topic {topic}", replace(self.request, topic=topic)
        if filters.country:
            yield "country", replace(self.request, country=_one_of(filters.country, "DE"))
        if filters.language:
            yield "language", replace(self.request, language=_one_of(filters.language, "fr"))


class FetchChecks(Checks):
    missing: ClassVar[Any]
    """The reply when the page's own site answers 404."""
    request: ClassVar[PageRequest] = PageRequest("https://example.com/article")

    def test_a_missing_page_is_the_fault_of_the_site(self) -> None:
        reading = self._read(type(self).missing)
        assert isinstance(reading.error, PageError), f"`missing` must raise a PageError, not give {reading}"

    def test_a_broken_reply_is_a_failure(self) -> None:
        for case, reply in self._broken_replies().items():
            reading = self._read_cleanly(reply, case)
            moves_on = reading.outcome not in ("ok", "not_found", *ACCOUNT_FAULTS)
            assert moves_on, f"{case} must be read as server_error, not {reading}"


def _one_of(declared: Collection[str] | bool, usual: str) -> str:
    return usual if isinstance(declared, bool) or usual in declared else min(declared)
