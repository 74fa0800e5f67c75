"""Shows which post of a thread answers which, by quoting each reply one level deeper than its parent.

Sites either nest a reply's element in its parent's, or keep a flat list and indent each post.
"""

import re
from collections import defaultdict

from search_failover_local.html.dom import Element, element_before, first_words, new_element

_MAY_BE_POST = (
    ":not(a, span, p, img):is([class*=omment], [class*=repl], [class*=post], [class*=message], "
    "[class*=child], [itemprop=comment], [depth], [data-depth])"
)
_POST_NAME = re.compile(
    r"(?i)(?:\w+[-_]+)?(?:comment|reply|post|message)(?:[-_]*(?:item|row|node|thread|tree|wrapper|container))?"
)
_REPLIES_NAME = re.compile(r"(?i)(?:\w+[-_]+)?(?:replies|children|(?:sub|child|nested)[-_]?comments?)")
_DEPTH_ATTRIBUTES = ("depth", "data-depth", "indent", "data-indent", "data-level", "aria-level")
_DEPTH_CLASS = re.compile(r"(?:depth|level|indent)[-_]*([0-9]{1,3})\b")
_INDENT = re.compile(r"(?:(?:margin|padding)-(?:left|inline-start)|--\w*-?depth)\s*:\s*([0-9]{1,4})")
_SPACER = ":is([indent], td:first-child > img[height='1'][width]:only-child)"
_DEEPEST = 16  # every line of a post grows with its depth


def find_replies(root: Element) -> dict[Element, int]:
    """Each reply, with how many levels to quote it by. Call this while the page has its spacer images."""
    kinds: defaultdict[tuple[str, str], list[Element]] = defaultdict(list)
    groups = []
    for element in root.select(_MAY_BE_POST):
        names = element.attr("class", "")[:200].split()
        if "comment" in element.tag or element.attr("itemprop", "") == "comment":
            kinds[element.tag, "comment"].append(element)
        elif any(map(_REPLIES_NAME.fullmatch, names)):
            groups.append(element)
        else:
            for name in filter(_POST_NAME.fullmatch, dict.fromkeys(names)):
                kinds[element.tag, name].append(element)
    threads = [posts for posts in kinds.values() if len(posts) > 1]
    found = [_nested(posts) or _indented(posts) for posts in threads]
    if replies := max(found, key=len, default=None):
        return replies
    posts = {post for thread in threads for post in thread}
    groups = [group for group in groups if group.tag not in ("ul", "ol") or not group.closest("li")]
    return {group: 1 for group in groups if element_before(group) in posts or group.parent in posts}


def quote_replies(replies: dict[Element, int]) -> None:
    for reply, levels in replies.items():
        if reply.tag == "tr" or not first_words(reply):  # a row of data
            continue
        if reply.tag == "li":
            reply.tag = "div"
        for _ in range(min(levels, _DEEPEST - _quotes_around(reply))):
            quote = new_element("blockquote")
            reply.replace_with(quote)
            quote.append(reply)


def _quotes_around(reply: Element) -> int:
    return sum(getattr(above, "tag", "") == "blockquote" for above in reply.ancestors)


def _nested(posts: list[Element]) -> dict[Element, int]:
    known = set(posts)
    replies = {}
    for post in posts:
        parent = next((above for above in post.ancestors if above in known), None)
        # A wrapper of the same name has no words before the post, and a list indents its items itself.
        if parent and _has_own_text(parent, post):
            item = post.closest("li")
            if not (item and parent in item.ancestors and parent.closest("li")):
                replies[post] = 1
    return replies


def _has_own_text(parent: Element, post: Element) -> bool:
    """Whether any text comes before `post` in `parent`."""
    node = post
    while node != parent:
        sibling = node.previous_sibling
        while sibling is not None:
            if sibling.text.strip():
                return True
            sibling = sibling.previous_sibling
        node = node.parent
    return False


def _indented(posts: list[Element]) -> dict[Element, int]:
    """A post answers the nearest one above it that is indented less."""
    known = set(posts)
    if any(post.parent.closest("li") and not known.isdisjoint(post.ancestors) for post in posts):
        return {}
    replies = {}
    open_indents: list[int] = []
    for post in posts:
        indent = _indent_of(post)
        while open_indents and open_indents[-1] >= indent:
            open_indents.pop()
        if open_indents and not post.parent.closest("li"):
            replies[post] = len(open_indents)
        open_indents.append(indent)
    return replies


def _indent_of(post: Element) -> int:
    spacer = post.select_one(_SPACER) if post.tag in ("tr", "table") else None
    declared = [post.attr(name, "") for name in _DEPTH_ATTRIBUTES]
    declared += [spacer.attr("indent", "") or spacer.attr("width", "")] if spacer else []
    if number := next((value for value in declared if value.isdecimal()), None):
        return int(number[:4])
    found = _DEPTH_CLASS.search(post.attr("class", "")) or _INDENT.search(post.attr("style", ""))
    return int(found[1]) if found else 0
