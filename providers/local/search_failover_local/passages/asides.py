"""Recognises blocks that mean little on their own: page marks, version notes and cross-references."""

import re

from search_failover_local.passages.blocks import PAGE_MARK, Kind
from search_failover_local.passages.links import outside_links
from search_failover_local.passages.structure import Structure

_VERSION_NOTE = re.compile(
    r"""[\s:>*_(-]*+ (?: (?:new|added|introduced|available|deprecated|removed)\ (?:in|since)\b | since\b )
        [^\n\d]{0,24}+ \d[\w.+-]*+ [\s.:*_)]*+""",
    re.IGNORECASE | re.VERBOSE,
)
_SEE_ALSO = re.compile(
    r"""[\s#:>*_(-]*+
        (?: see\b | refer\ to\b | (?:read|learn)\ more\b | further\ reading\b | for\ [^.\n]{1,80}?,?\ see\b
          | related\b | 另?请?[参參][见見阅閱考照] | siehe\b | voir\ aussi\b | véase\b )""",
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_LABEL = 20
"""The letters that may stand beside a link, as in "Download: [x](y)", in a block that is only a link."""
_LONGEST_SEE_ALSO_TITLE = 30
_LONGEST_ENTRY_BLOCKS = 200


def is_page_mark(structure: Structure, index: int) -> bool:
    return bool(PAGE_MARK.fullmatch(structure.words[index].strip()))


def is_version_note(structure: Structure, index: int) -> bool:
    """Whether the block says only something like "New in version 3.24"."""
    return bool(_VERSION_NOTE.fullmatch(structure.words[index]))


def version_note_of(structure: Structure, owner: int) -> int | None:
    """The note that dates a whole entry: the one that opens it, or the only one in a definition."""
    blocks = structure.blocks
    if owner not in blocks.reaches:
        return None
    own = [index for index in blocks.entry(owner)[:_LONGEST_ENTRY_BLOCKS] if blocks.owners[index] == owner]
    if own and is_version_note(structure, own[0]):
        return own[0]
    if blocks.kinds[owner] is not Kind.TERM:
        return None
    notes = [index for index in own if is_version_note(structure, index)]
    return notes[0] if len(notes) == 1 else None


def is_cross_reference(structure: Structure, index: int) -> bool:
    """Whether the block is only a link or a "see also", which is useless without its address."""
    blocks, words = structure.blocks, structure.words
    source = blocks.source(index)
    if len(source) == len(words[index]):
        return False
    if blocks.kinds[index] in (Kind.HEADING, Kind.TERM, Kind.HEADER) and "#" in source.lstrip("# "):
        return False  # it links to itself
    if sum(map(str.isalnum, outside_links(source))) <= _LONGEST_LABEL or _SEE_ALSO.match(words[index]):
        return True
    titles = (words[above] for above in (blocks.owners[index], index - 1) if above >= 0)
    return any(len(title) <= _LONGEST_SEE_ALSO_TITLE and _SEE_ALSO.match(title) for title in titles)
