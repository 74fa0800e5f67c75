"""Sets posts one after another as Markdown, and notes where each begins."""

import re
from dataclasses import replace

from search_failover import Context, Options, Page
from search_failover_github.replies import Post, User

_ROLES = ("OWNER", "MEMBER", "COLLABORATOR", "CONTRIBUTOR")
_SIGNIFICANT = re.compile(
    r"""(?P<indent>^[ \t]*+) (?P<fence>`{3,}+(?![^`\n]*+`) | ~{3,}+) .*?
        (?: (?P<closed>^[ \t]*+(?P=fence)[`~]*+[ \t]*+$) | \Z )
    | ^(?:\ {4}|\t)[^\n]*+
    | (?<!`)(?P<ticks>`{1,3}+)(?!`) [^\n]{1,500}? (?P=ticks)
    | <!-- .*? (?: (?P<hidden>-->) | \Z )
    | ^(?P<heading>\#{1,6})(?=\ )""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)


class Writer:
    """A page that grows block by block."""

    def __init__(self) -> None:
        self._blocks: list[str] = []
        self._length = 0
        self._anchors: dict[str, int] = {}

    def mark(self, anchor: str, further: int = 0) -> None:
        """Let the fragment `anchor` lead to the next block, or `further` characters into it."""
        self._anchors.setdefault(anchor, self._length + further)

    def add(self, block: str) -> None:
        if block:
            self._blocks.append(block)
            self._length += len(block) + len("\n\n")

    def add_post(self, post: Post, anchor: str, did: str, level: int = 2) -> None:
        role = f" ({post.author_association.lower()})" if post.author_association in _ROLES else ""
        votes = {"👍": post.reactions.up, "👎": post.reactions.down} if post.reactions else {}
        tally = "".join(f" · {sign} {count}" for sign, count in votes.items() if count)
        self.mark(f"{anchor}{post.id}")
        self.add(f"{'#' * level} {name_of(post.user)}{role} {did}{on_day(post.created_at)}{tally}")
        self.add(contained(post.body or "", level))

    def page(self, facts: Page, omissions: list[str], context: Context[Options]) -> Page:
        """`facts` with the text. What is missing is said at its end, and in a note with every part."""
        context.notes += omissions
        for omission in omissions:
            self.add(f"[{omission}]")
        return replace(facts, markdown="\n\n".join(self._blocks), anchors=self._anchors)


def name_of(user: User | None) -> str:
    return user.login if user else "ghost"


def on_day(moment: str | None) -> str:
    return f" on {moment[:10]}" if moment else ""


def one_line(text: str) -> str:
    return " ".join(text.split())


def fenced(code: str, language: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    lines = code.removesuffix("\n")
    return f"{fence}{language}\n{lines}\n{fence}"


def contained(markdown: str, level: int) -> str:
    """Someone's Markdown, made to stay under a heading of this level, and without what GitHub hides."""

    def rewritten(found: re.Match[str]) -> str:
        if found["heading"]:
            return "#" * min(6, level + len(found["heading"]))
        if found["fence"] and not found["closed"]:
            return f"{found[0]}\n{found['indent']}{found['fence']}"
        return "" if found["hidden"] else found[0]

    return _SIGNIFICANT.sub(rewritten, markdown.replace("\r\n", "\n").rstrip()).strip("\n")
