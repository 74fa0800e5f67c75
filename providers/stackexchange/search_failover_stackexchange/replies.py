"""The parts of the API's replies that are read. Titles, names and bodies are all HTML."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field


class Reply(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Owner(Reply):
    """A deleted user has no link, and may have no name."""

    display_name: str = "a deleted user"
    link: str | None = None


class Post(Reply):
    body: str
    score: int
    creation_date: datetime
    last_edit_date: datetime | None = None
    owner: Owner = Field(default_factory=Owner)
    content_license: str | None = None


class Question(Post):
    question_id: int
    title: str
    link: str
    tags: list[str] = []
    closed_reason: str | None = None


class Answer(Post):
    answer_id: int
    is_accepted: bool = False


class Comment(Post):
    comment_id: int
    post_id: int


class AnswerStub(Reply):
    question_id: int


ItemT = TypeVar("ItemT", bound=Reply)


class Listing(Reply, Generic[ItemT]):
    items: list[ItemT]
    has_more: bool = False
    backoff: float | None = None


@dataclass(slots=True)
class Thread:
    """A question with all that was read of its answers and comments."""

    site: str
    question: Question
    answers: list[Answer]
    comments: list[Comment] = field(default_factory=list)
    omissions: list[str] = field(default_factory=list)
    """A sentence for each list that was not read to its end."""
    interrupted: bool = False
    """Another fetch might get more of it."""
