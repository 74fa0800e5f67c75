"""Builds the reply to a search: it fits the snippets to the budget, and chooses the notes."""

from collections.abc import Iterator, Sequence

from search_failover.config.resolved import ResolvedConfig
from search_failover.models.notes import Note, Remark, Trouble
from search_failover.models.outcomes import Outcome
from search_failover.models.values import Meta, Result, SearchReply, SourceStatus
from search_failover.plugin.results import Forbidden, NoResults
from search_failover.routing.explanations import spending_notes, why_no_answer
from search_failover.routing.planner import Audience
from search_failover.searching.answers import SearchAnswer
from search_failover.searching.x_detection import filters_exclude_x
from search_failover.text.snippets import fit


def search_reply(
    answers: Sequence[SearchAnswer], results: list[Result], words: str, resolved: ResolvedConfig
) -> tuple[SearchReply, bool]:
    """The reply, and whether it is a failure. A long snippet keeps the sentences that match `words`."""
    failed = not results and any(answer.failed for answer in answers)
    notes = [Remark.SEARCH_FAILED()] if failed else []
    if any(answer.instead_of_x and not answer.failed for answer in answers) and not failed:
        notes.append(Remark.X_DEGRADED())
    for answer in answers:
        notes += _notes_on(answer, answers, resolved)
    if not results and not failed:
        notes += [Remark.X_ALONE()] if all(answer.is_from_x for answer in answers) else []
        notes.append(Remark.FOUND_NOTHING())
    if fit(results, words, resolved.config.defaults.max_output_chars):
        notes.append(Remark.SHORTENED())

    found = [answer.found for answer in answers if answer.found]
    ages = [answer.age_s for answer in answers if answer.age_s is not None]
    meta = Meta(
        provider_used="+".join(dict.fromkeys(it.provider for it in found)) or None,
        fallback_chain=[step.model_copy() for answer in answers for step in answer.race.steps],
        cache_hit=bool(found) and len(ages) == len(found),
        age_s=round(max(ages)) if ages else None,
        stale=any(answer.stale for answer in answers) or None,
        notes=notes,
        sources=_sources(answers),
        truncated=any(it.truncated for it in found),
        winner=next((answer.race.winner for answer in answers if answer.found), None),
    )
    return SearchReply(results=results, meta=meta), failed


def _notes_on(
    answer: SearchAnswer, answers: Sequence[SearchAnswer], resolved: ResolvedConfig
) -> Iterator[Note]:
    """What to say of one answer among all those of the call."""
    typed = answer.query.typed
    answered = {other.query.typed for other in answers if other.found}
    if answer.failed:
        if any(other.query.typed != typed for other in answers):
            yield Remark.PART_FAILED(query=typed)
        yield from _notes_on_failure(answer, answers, resolved)
    elif answer.found:
        if answer.stale:
            yield Remark.STALE_RESULTS(age_s=answer.age_s)
        yield from answer.found.notes
        if answer.is_from_x and filters_exclude_x(answer.query.without_defaults):
            yield Remark.X_UNFILTERED()
    elif answered and typed not in answered:
        yield Remark.PART_EMPTY(query=typed)
    if not answer.found:
        # An engine that crawls says how much of the site it saw.
        yield from (
            Remark.SAID(text=it.detail)
            for it in answer.race.errors
            if isinstance(it, NoResults) and it.detail
        )
    yield from spending_notes(answer.race, resolved)


def _notes_on_failure(
    answer: SearchAnswer, answers: Sequence[SearchAnswer], resolved: ResolvedConfig
) -> Iterator[Note]:
    provider, some_found = answer.query.provider, any(other.found for other in answers)
    if some_found and any(other.query.provider != provider for other in answers):
        yield Remark.ENGINE_PART_FAILED(engine=provider)
    elif answer.is_from_x and not (some_found and any(other.instead_of_x for other in answers)):
        yield Remark.X_FAILED()
    elif not answer.is_from_x and any(other.is_from_x for other in answers):
        yield Remark.WEB_FAILED()
    if provider and not resolved.find(provider, answer.routing.role):
        yield Remark.RULED_OUT(engine=provider)
    elif answer.still_running:
        yield from (Remark.X_RUNS_ON(), Remark.X_IS_SLOW())
    else:
        notes = why_no_answer(answer.race, answer.routing, resolved)
        if rule := next((error.detail for error in answer.race.errors if isinstance(error, Forbidden)), None):
            notes = [
                Remark.POLICY_REMOVED(rule=rule),
                *(it for it in notes if it.kind is not Trouble.FILTERED),
            ]
        yield from notes
        if answer.routing.audience is Audience.THIS_MACHINE:
            yield Remark.SITE_PRIVATE()
        late = (Outcome.TIMEOUT, Outcome.BUDGET_EXHAUSTED)
        if answer.is_from_x and any(step.reason in late for step in answer.race.steps):
            yield Remark.X_IS_SLOW()


def _sources(answers: Sequence[SearchAnswer]) -> list[SourceStatus] | None:
    """How the web and X each fared, or None if X was not involved."""
    if not any(answer.is_from_x for answer in answers):
        return None
    answered = [answer for answer in answers if not answer.failed]
    if answered and all(answer.instead_of_x for answer in answered):
        return [SourceStatus(source="web", status="degraded")]
    return [
        SourceStatus(
            source="x" if is_x else "web",
            status="ok" if any(answer.is_from_x == is_x for answer in answered) else "unavailable",
        )
        for is_x in dict.fromkeys(answer.is_from_x for answer in answers)
    ]
