"""The reply to a search."""

from collections.abc import Iterator, Sequence

from search_failover.answers.page import PageAnswer
from search_failover.compose.searching import Findings
from search_failover.compose.sources import Part, filters_exclude_x
from search_failover.compose.top_pages import Skim
from search_failover.config.resolved import ResolvedConfig
from search_failover.models.notes import Note, Phrase, Remark
from search_failover.models.outcomes import Outcome
from search_failover.models.values import Meta, SearchReply, SourceStatus
from search_failover.replies.explaining import spending_notes, why_no_answer
from search_failover.text.snippets import fit


def search_reply(findings: Findings, resolved: ResolvedConfig) -> tuple[SearchReply, bool]:
    """The reply, and whether it is a failure. Its `meta.notes` are not yet in words."""
    parts, results = findings.parts, findings.results
    failed = not results and any(part.answer.failed for part in parts)
    notes = [Remark.SEARCH_FAILED()] if failed else []
    if any(part.instead_of_x and not part.answer.failed for part in parts) and not failed:
        notes.append(Remark.X_DEGRADED())
    for part in parts:
        notes += _account_of(part, parts, resolved, some_found=bool(results))
    if not results and not failed:
        notes += [Remark.X_ALONE()] if all(part.source == "x" for part in parts) else []
        notes.append(Remark.FOUND_NOTHING())
    if fit(results, findings.query, resolved.config.defaults.max_output_chars):
        notes.append(Remark.SHORTENED())
    notes += _skim_notes(findings.skim)

    answers = [part.answer for part in parts if part.answer.found]
    ages = [answer.age_s for answer in answers if answer.age_s is not None]
    meta = Meta(
        provider_used="+".join(dict.fromkeys(answer.found.provider for answer in answers if answer.found))
        or None,
        fallback_chain=[step.model_copy() for part in parts for step in part.answer.trail.steps],
        cache_hit=bool(answers) and len(ages) == len(answers),
        age_s=round(max(ages)) if ages else None,
        stale=any(answer.stale for answer in answers) or None,
        notes=notes,
        sources=_sources(parts),
        truncated=findings.truncated,
        winner=answers[0].trail.winner if answers else None,
    )
    return SearchReply(results=results, meta=meta), failed


def _account_of(
    part: Part, parts: Sequence[Part], resolved: ResolvedConfig, *, some_found: bool
) -> Iterator[Note]:
    answer, query = part.answer, part.wish.typed
    several_queries = any(other.wish is not part.wish for other in parts)
    if answer.failed:
        if several_queries:
            yield Remark.PART_FAILED(query=query)
        yield from _failure_of(part, parts, resolved, some_found=some_found)
    elif answer.found:
        if answer.stale:
            yield Remark.STALE_RESULTS(age_s=answer.age_s)
        yield from answer.found.notes
        if part.source == "x" and filters_exclude_x(part.wish.own):
            yield Remark.X_UNFILTERED()
    elif several_queries and some_found and not any(it.answer.found for it in parts if it.wish is part.wish):
        yield Remark.PART_EMPTY(query=query)
    yield from spending_notes(answer.trail, resolved)


def _failure_of(
    part: Part, parts: Sequence[Part], resolved: ResolvedConfig, *, some_found: bool
) -> Iterator[Note]:
    need, trail = part.answer.need, part.answer.trail
    if some_found and any(other.answer.need.provider != need.provider for other in parts):
        yield Remark.ENGINE_PART_FAILED(engine=need.provider)
    elif part.source == "x" and not (some_found and any(other.instead_of_x for other in parts)):
        yield Remark.X_FAILED()
    elif part.source == "web" and any(other.source == "x" for other in parts):
        yield Remark.WEB_FAILED()
    if need.provider and not resolved.find(need.provider, need.role):
        yield Remark.RULED_OUT(engine=need.provider)
        return
    if trail.runs_on:
        yield from (Remark.X_RUNS_ON(), Remark.X_IS_SLOW())
        return
    yield from why_no_answer(trail, need, resolved)
    if part.source == "x" and any(
        step.reason in (Outcome.TIMEOUT, Outcome.BUDGET_EXHAUSTED) for step in trail.steps
    ):
        yield Remark.X_IS_SLOW()


def _sources(parts: Sequence[Part]) -> list[SourceStatus] | None:
    """Only when X was involved."""
    if all(part.source == "web" for part in parts):
        return None
    answered = [part for part in parts if not part.answer.failed]
    if answered and all(part.instead_of_x for part in answered):
        return [SourceStatus(source="web", status="degraded")]
    return [
        SourceStatus(
            source=source, status="ok" if any(part.source == source for part in answered) else "unavailable"
        )
        for source in dict.fromkeys(part.source for part in parts)
    ]


def _skim_notes(skim: Skim) -> Iterator[Note]:
    for rank, answer in sorted(skim.unread.items()):
        yield Remark.NOT_READ(rank=rank, why=_why_unread(answer))
    for rank, age_s in skim.stale.items():
        yield Remark.READ_STALE(rank=rank, age_s=age_s)
    if skim.only_starts:
        yield Remark.NO_PASSAGE_FINDER()
    if skim.more_matches:
        yield Remark.MORE_IN_RESULTS(ranks=skim.more_matches)


def _why_unread(answer: PageAnswer | None) -> Note:
    if answer and not answer.trail.steps and not answer.document:
        return Phrase.NO_READER()
    step = answer.trail.steps[-1] if answer and answer.trail.steps else None
    if answer and (answer.document or (step and step.reason is Outcome.THIN)):
        return Phrase.NEEDS_SCRIPTS()
    if not step or step.reason in (Outcome.TIMEOUT, Outcome.BUDGET_EXHAUSTED):
        return Phrase.TOO_SLOW()
    return Phrase.FAILED(detail=(step.detail or step.outcome).rstrip("."), outcome=step.reason)
