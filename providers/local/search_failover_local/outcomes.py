"""A conversion's outcome in the gateway's terms: a `Page`, or a `PageError`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from search_failover import Context, Image, Link, Page, PageBlocked, PageError, PageRefused, ThinPage
from search_failover_local.documents import Converted, Moved, Refused, Unreadable, Wall

_ERRORS: dict[type[Unreadable], type[PageError]] = {Wall: PageBlocked, Refused: PageRefused}


@contextmanager
def page_errors() -> Iterator[None]:
    """Raise an `Unreadable` as the `PageError` that decides who is asked next."""
    try:
        yield
    except Unreadable as error:
        raise _ERRORS.get(type(error), PageError)(str(error)) from None


def page_from(outcome: Converted | Moved, url: str, context: Context[Any]) -> Page:
    """The converted document as a `Page`. Its notes are added to `context.notes`.

    Raises `ThinPage` for part of a page, and `PageError` for a move that the caller does not follow.
    """
    if isinstance(outcome, Moved):
        raise PageError("the page keeps refreshing to another address")
    context.notes.extend(note for note in outcome.notes if note not in context.notes)
    page = Page(
        outcome.markdown,
        outcome.title,
        url,
        outcome.published,
        outcome.anchors,
        outcome.pages,
        next_page=outcome.next_page,
        image=Image(**outcome.picture._asdict()) if outcome.picture else None,
        links=None if outcome.links is None else [Link(*link) for link in outcome.links],
        scripts=outcome.scripts,
    )
    if outcome.thin and outcome.pages:
        raise ThinPage(page, "most of its pages are scans or cannot be decoded")
    if outcome.thin:
        raise ThinPage(page)
    return page
