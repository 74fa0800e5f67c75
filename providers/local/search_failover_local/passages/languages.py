"""Tells when a query is in another language than the page, in which case its words cannot match."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from search_failover_local.passages.structure import Structure
from search_failover_local.passages.terms import terms_of
from search_failover_local.passages.vocabulary import synonyms

# By the first word of a character's Unicode name.
_SCRIPTS = {
    "CJK": "Chinese",
    "HIRAGANA": "Japanese",
    "KATAKANA": "Japanese",
    "HANGUL": "Korean",
    "GREEK": "Greek",
    "HEBREW": "Hebrew",
    "THAI": "Thai",
}
# Languages that share a script are told apart by their commonest words and their question words.
_COMMON_WORDS = {
    "English": "the of and to is that for with are this be it you not how what when which does a in an on do",
    "German": "der die das und ist nicht mit von den für eine ein wird werden zu auf wie was ich im in an",
    "French": "le la les de des et est un une pour dans que qui du pas sur avec comment quel en à au on",
    "Spanish": "el la los las de y es un una para en que del por con se cómo como qué cuál al no a",
    "Portuguese": "o os as de e é um uma para em que do da não com por como qual no na se a",
    "Italian": "il la le di e è un una per che del della non con come cosa gli si sono in a",
    "Dutch": "de het een en van is dat niet voor met op te zijn hoe wat ik wordt in",
    "Swedish": "och att det är en som för på med av inte den hur vad jag till",
    "Polish": "w i z na się nie jest do że jak to dla czy przez od są",
    "Turkish": "bir ve bu için ile de da olarak nasıl nedir ne veya gibi değil",
    "Indonesian": "yang dan di untuk dengan ini dari tidak adalah pada dalam cara bagaimana apa",
    "Vietnamese": "và của là các có được trong cho không một với này cách để",
    "Russian": "и в не на что как это с для по из или при если к",
    "Ukrainian": "і та в не на що як це з для у до або якщо від",
    "Arabic": "في من على إلى أن هذا التي عن كيف ما",
    "Persian": "در به از که این را با است برای چگونه",
    "Hindi": "के है में की और को से का कैसे क्या",
}
_WORDS_OF = {language: frozenset(words.split()) for language, words in _COMMON_WORDS.items()}
_ALL_COMMON_WORDS = frozenset().union(*_WORDS_OF.values())
_PLAIN_WORD = re.compile(r"(?<![^\s¿¡(\"“])[^\s\d!-@\[-`{-~¿¡]++(?=[?!.,:;)\"”]*+(?:\s|$))")
_SAMPLE_CHARS, _SAMPLES = 250, 40
_LEAST_SCRIPT_SHARE = 0.1  # of the letters; a Chinese manual's code and names are in Latin letters
_LEAST_KANA_SHARE = 0.1
_LEAST_COMMON_SHARE = 0.1  # of the words
_FEWEST_COMMON_WORDS = 5
_LONG_PAGE_CHARS = 20_000  # a shorter page lacks many words of its own language


def other_language(structure: Structure, query: str) -> str | None:
    """The page's language, if the query seems to be in another one."""
    sample = _sample(structure)
    if not (language := _language_of(sample)):
        return None
    words = _PLAIN_WORD.findall(query.lower())
    if _has_signs_of(language, query, words):
        return None
    terms, in_sample = terms_of(" ".join(words)), set(sample.lower().split())
    foreign = {word for word in words if word in _ALL_COMMON_WORDS and word not in in_sample}
    if language == "English" and not foreign and query.isascii():
        return None
    unknown = [term.word for term in terms if not structure.texts.counts(term)]
    foreign.update(word for word in unknown if _has_foreign_letters(word, sample))
    if language == "English":
        return language if foreign and 3 * len(foreign.union(unknown)) >= len(words) else None
    # Such a page still has English in its code, so a match does not show that the languages agree.
    english = sum(bool(synonyms(term)) for term in terms) + len(_WORDS_OF["English"].intersection(words))
    is_english = 3 * english >= len(words) and "".join(words).isascii()
    is_mostly_unknown = 2 * len(unknown) > len(words) and len(structure.blocks.text) > _LONG_PAGE_CHARS
    return language if foreign or (len(words) > 1 and (is_english or is_mostly_unknown)) else None


def _has_foreign_letters(word: str, sample: str) -> bool:
    return any(not letter.isascii() and letter not in sample for letter in word)


def _sample(structure: Structure) -> str:
    blocks = structure.prose
    return " ".join(
        structure.words[index][:_SAMPLE_CHARS] for index in blocks[:: len(blocks) // _SAMPLES + 1]
    )


@lru_cache(maxsize=8)
def _language_of(text: str) -> str | None:
    scripts = _scripts_in(text)
    if scripts.total() > _LEAST_SCRIPT_SHARE * sum(map(str.isalpha, text)):
        is_japanese = scripts["Japanese"] > _LEAST_KANA_SHARE * scripts.total()
        return "Japanese" if is_japanese else scripts.most_common(1)[0][0]
    words = _PLAIN_WORD.findall(text.lower())
    counts = {language: sum(map(common.__contains__, words)) for language, common in _WORDS_OF.items()}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] >= max(_FEWEST_COMMON_WORDS, _LEAST_COMMON_SHARE * len(words)) else None


def _scripts_in(text: str) -> Counter[str]:
    """How many letters belong to each language that has a script of its own."""
    names = (unicodedata.name(letter, "").partition(" ")[0] for letter in text if not letter.isascii())
    return Counter(_SCRIPTS[name] for name in names if name in _SCRIPTS)


def _has_signs_of(language: str, query: str, words: list[str]) -> bool:
    if scripts := _scripts_in(query):
        if "Japanese" in scripts:
            return language == "Japanese"
        # Japanese is written with many Chinese characters, but not with the simplified ones.
        if language == "Japanese" and "Chinese" in scripts:
            return all(letter.encode("cp932", "ignore") for letter in query)
        return language in scripts
    counts = {other: len(common.intersection(words)) for other, common in _WORDS_OF.items()}
    return 0 < counts.get(language, 0) == max(counts.values())
