"""A thread as Markdown, with the attribution that its licence asks for."""

import re
from collections.abc import Iterator
from html import escape, unescape

from search_failover import Caching, Context, Options, Page
from search_failover_local import html_to_page
from search_failover_stackexchange.replies import Comment, Post, Thread

_HEADING = re.compile(r"(</?h)([1-6])\b")
_INTERRUPTED_LASTS_S = 60
Block = tuple[tuple[str, ...], str]
"""The fragments that lead to a piece of HTML, and that HTML."""


async def page_of(thread: Thread, context: Context[Options]) -> Page:
    question, texts, length = thread.question, [], 0
    anchors: dict[str, int] = {}
    for names, html in _blocks(thread):
        # One by one, so that no post's markup can reach into the next.
        text = (await html_to_page(html, question.link, context, main_content=False)).markdown.strip()
        anchors |= dict.fromkeys(names, length)
        texts.append(text)
        length += len(text) + len("\n\n")
    context.notes += thread.omissions
    return Page(
        "\n\n".join([*texts, *(f"[{omission}]" for omission in thread.omissions)]),
        unescape(question.title),
        question.link,
        question.creation_date.isoformat(),
        anchors,
        caching=Caching(max_age_s=_INTERRUPTED_LASTS_S if thread.interrupted else None),
    )


def _blocks(thread: Thread) -> Iterator[Block]:
    question = thread.question
    facts = [
        f'<a href="{escape(question.link)}">Question on {thread.site}</a>',
        f"score {question.score}",
        *([f"closed: {question.closed_reason}"] if question.closed_reason else ()),
        *([f"tags: {', '.join(question.tags)}"] if question.tags else ()),
    ]
    yield ("question",), f"<h1>{question.title}</h1><p>{' · '.join(facts)}</p>{_post(question, 'Asked')}"
    yield from _comments_on(question.question_id, thread.comments)
    for answer in thread.answers:
        number, kind = answer.answer_id, "Accepted answer" if answer.is_accepted else "Answer"
        heading = f"<h2>{kind}, score {answer.score}</h2>"
        yield (str(number), f"answer-{number}"), heading + _post(answer, "Answered")
        yield from _comments_on(number, thread.comments)
    if not thread.answers:
        yield (), "<p>The question has no answers.</p>"


def _post(post: Post, did: str) -> str:
    edited = f", edited {post.last_edit_date:%Y-%m-%d}" if post.last_edit_date else ""
    licence = f" · {escape(post.content_license)}" if post.content_license else ""
    # Its own headings go below the one that it stands under.
    body = _HEADING.sub(lambda tag: f"{tag[1]}{min(6, int(tag[2]) + 2)}", post.body)
    return f"<p>{did} by {_author(post)} on {post.creation_date:%Y-%m-%d}{edited}{licence}</p>{body}"


def _comments_on(post: int, comments: list[Comment]) -> Iterator[Block]:
    for comment in sorted((it for it in comments if it.post_id == post), key=lambda it: it.comment_id):
        score = f", score {comment.score}" if comment.score else ""
        said = f"Comment by {_author(comment)} on {comment.creation_date:%Y-%m-%d}{score}: {comment.body}"
        yield (f"comment{comment.comment_id}_{post}",), f"<blockquote>{said}</blockquote>"


def _author(post: Post) -> str:
    # The name's slug is left off the link, which works without it.
    name, link = post.owner.display_name, re.sub(r"(/users/\d+)/.*", r"\1", post.owner.link or "")
    return f'<a href="{escape(link)}">{name}</a>' if link else name
