"""The parts of GitHub's replies that are read."""

from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from search_failover import ServerError


class Reply(BaseModel):
    model_config = ConfigDict(defer_build=True)


class User(Reply):
    login: str


class Reactions(Reply):
    up: int = Field(default=0, alias="+1")
    down: int = Field(default=0, alias="-1")


class Post(Reply):
    """Anything that somebody wrote. A deleted user is null, as is an empty body."""

    id: int
    user: User | None = None
    author_association: str | None = None
    created_at: str = ""
    body: str | None = None
    reactions: Reactions | None = None


class Label(Reply):
    name: str


class Branch(Reply):
    label: str | None = None


class Thread(Post):
    """An issue, or a pull request with the further fields of one."""

    title: str
    number: int
    html_url: str
    state: str
    state_reason: str | None = None
    closed_at: str | None = None
    labels: list[Label] = []
    pull_request: Any = None
    draft: bool | None = None
    merged_at: str | None = None
    head: Branch | None = None
    base: Branch | None = None
    changed_files: int = 0
    additions: int = 0
    deletions: int = 0


class Review(Post):
    state: str
    created_at: str = Field(default="", alias="submitted_at")


class LineComment(Post):
    path: str
    diff_hunk: str = ""
    line: int | None = None
    original_line: int | None = None
    in_reply_to_id: int | None = None
    pull_request_review_id: int | None = None


class GistFile(Reply):
    language: str | None = None
    content: str | None = None
    truncated: bool = False
    raw_url: str = ""


class Gist(Reply):
    files: dict[str, GistFile]
    public: bool
    description: str | None = None
    owner: User | None = None
    created_at: str = ""
    updated_at: str = ""
    truncated: bool = False


def parsed(content: bytes, shape: Any) -> Any:
    """`shape` is a `Reply`, or a list of one kind."""
    try:
        return _reader(shape).validate_json(content)
    except ValidationError:
        raise ServerError("invalid_response") from None


@cache
def _reader(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)
