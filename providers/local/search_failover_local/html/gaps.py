"""Notices when a page holds less than it seems to: a paywall's teaser, or a video with no transcript."""

import re
from collections.abc import Iterator

from search_failover_local.html.dom import Element, texts
from search_failover_local.html.facts import Facts

PAYWALL_NOTE = "The page has a paywall or asks for a login to read on, so this may be only its opening."
VIDEO_NOTE = (
    "The page's video has no transcript here, so what is said or shown in it is not in this text. "
    'Search for its title with "transcript", or ask the user to paste one.'
)

# Every prompt has one of these, which are much quicker to look for than the prompts are.
# Some lack their first letter, so that they match with or without a capital.
_CLUES = ("eading", "ead on", "ead th", "ead Th", "nlock", "he full", "bers", "-only", "free ", "abonn")
_FOREIGN_CLUES = ("eiterlesen", "leyendo", "全文", "剩", "全部", "有料")
_STORY = r"(?:article|story|post|piece|content|report|interview|newsletter|column|essay)"
_READ_ON = (
    r"(?:(?:continue|keep|finish)\ reading | read\ on\b"
    r"| (?:read|unlock|access|view|get)"
    rf"\ (?:the\ (?:rest|(?:full|whole|entire)\ {_STORY})|this\ (?:\w+\ )?{_STORY}))"
)
_JOIN = r"(?:subscri(?:be|ption|ber)|(?:sign|log)\ ?(?:in|up)|register|upgrade|member|account|trial)"
_PROMPT = re.compile(
    rf"""(?ix)(?:please\ )?(?:
      (?:subscribe|sign\ ?(?:in|up)|log\ ?in|register|upgrade|become\ an?|create\ an?|join|start\ (?:a|your))
        \b[^.!?]{{0,60}}\ to\ {_READ_ON}
    | (?:to\ |want\ to\ )?{_READ_ON}[^.!]{{0,50}}\b{_JOIN}
    | (?:the\ (?:rest|remainder)\ of\ )?(?:this|the\ full)\ (?:\w+\ )?{_STORY}\ is\ [^.!?]{{0,30}}\b(?:for|to)
        \ (?:[\w-]+\ ){{0,2}}(?:subscribers|members)
    | (?:member|subscriber)s?[- ]only\ {_STORY}
    | you(?:.ve|\ have)\ (?:reached|read|used)\ [^.!?]{{0,30}}free\ (?:articles?|stories)
    | (?:la\ suite\ (?:de\ cet\ article\ )?|cet\ article\ )(?:est\ )?réservée?\ aux\ abonnés
    | (?:jetzt\ )?weiterlesen\ mit\ [^.!?]{{0,20}}abo | suscríbete\ para\ seguir\ leyendo
    | [^。]{{0,12}}(?:付[费費]|[会會][员員])[^。]{{0,10}}(?:[阅閱][读讀]|查看|解[锁鎖])(?:全文|剩[余餘]|全部)
    | この記事は有料
    )"""
)
_ASKING = re.compile(rf"(?ix){_JOIN}|free|join|abo|suscr|[费費员員料]")
_SENTENCE_START = re.compile(r"^\W*|[.!?] |[。！，]")
_PAYWALL_BOX = "div:is([class*=aywall], [id*=aywall], [class*=regwall])"
_LINE = "p, div, h2, h3, h4, h5, li, td"
_AROUND_CLUE = 100
_LONGEST_PROMPT = 400
_MOST_CLUES = 10
# In characters, with all that surrounds the teaser.
_LONGEST_CUT_ARTICLE, _LONGEST_CUT_PAGE = 40_000, 12_000
_LONGEST_TEASER = 2500
_TRANSCRIPT = re.compile(r"(?im)^\W*(?:\w+ ){0,2}(?:transcript|文字稿)(?!.*\b(?:not |un)available)")
_LONGEST_BLURB = 1000
_SHORTEST_TRANSCRIPT = 200


def paywall_prompts(body: Element, facts: Facts) -> list[str]:
    """The lines that ask the reader to pay or log in for the rest. Call this before the page is pruned."""
    places: dict[Element | None, None] = {}
    longest = _LONGEST_CUT_ARTICLE if facts.article or facts.for_subscribers else _LONGEST_CUT_PAGE
    if facts.discussion or facts.product or len(text := body.text) > longest:
        return []
    if any(_ASKING.search(words) and _PROMPT.search(words) for words in _around_clues(text)):
        places = dict.fromkeys(holder.closest(_LINE) for holder, _ in texts(body))
    lines = [_words(place) for place in places if place and not place.closest("[hidden], pre, blockquote")]
    if prompts := [line for line in dict.fromkeys(lines) if _is_prompt(line)]:
        # The box around a prompt says the same again.
        return [line for line in prompts[:9] if sum(other in line for other in prompts[:9]) == 1][:3]
    # In any other language, it is known by its name and by having something to press.
    boxes = [box for box in body.select(_PAYWALL_BOX)[:5] if box.select_one("button, a[class*=b]")]
    return [words for box in boxes if not box.closest("[hidden]") and (words := _words(box))][:1]


def _around_clues(text: str) -> Iterator[str]:
    for clue in (*_CLUES, *_FOREIGN_CLUES):
        place = len(text)
        for _ in range(_MOST_CLUES):
            if (place := text.rfind(clue, 0, place)) < 0:
                break
            yield " ".join(text[max(0, place - _AROUND_CLUE) : place + _AROUND_CLUE].split())


def _words(block: Element) -> str:
    """Nothing, if the block is too long to be a prompt."""
    words: list[str] = []
    for _, run in texts(block):
        words += run.split()
        if sum(map(len, words)) > _LONGEST_PROMPT:
            return ""
    return " ".join(words)


def _is_prompt(line: str) -> bool:
    """A prompt says its words to the reader, as a sentence. An article quotes them inside its own."""
    return any(_PROMPT.match(line, start.end()) for start in _SENTENCE_START.finditer(line))


def is_teaser(facts: Facts, text: str) -> bool:
    """Many sites that declare a paywall send the whole story anyway, so the text must look cut too."""
    return facts.for_subscribers and (len(text) < _LONGEST_TEASER or text.endswith(("…", "...")))


def lacks_transcript(facts: Facts, text: str) -> bool:
    """Whether the page is mainly a video, and the text has no transcript of it."""
    if not (facts.is_video or (facts.has_player and not facts.product and len(text) < _LONGEST_BLURB)):
        return False
    heading = _TRANSCRIPT.search(text)
    return not heading or len(text) - heading.end() < _SHORTEST_TRANSCRIPT
