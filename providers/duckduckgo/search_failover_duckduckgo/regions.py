"""DuckDuckGo's closed list of regions, each of which is a country with a language."""

from typing import NamedTuple

from search_failover import SearchRequest

# A country's usual language, and a language's usual country, come first.
_CODES = """
us-en de-de es-es fr-fr nl-nl br-pt cn-zh tw-tzh ar-es at-de au-en be-nl be-fr bg-bg ca-en ca-fr ch-de ch-fr
cl-es co-es cz-cs dk-da ee-et es-ca fi-fi gr-el hk-tzh hr-hr hu-hu id-en ie-en il-en in-en is-is it-it jp-jp
kr-kr lt-lt lv-lv mx-es my-en no-no nz-en pe-es ph-en pk-en pl-pl pt-pt ro-ro ru-ru se-sv sg-en sk-sk sl-sl
th-en tr-tr ua-uk uk-en us-es vn-en xa-ar za-en
"""
_ODD_COUNTRIES = {"uk": "gb", "sl": "si", "xa": "sa"}
_ODD_LANGUAGES = {"jp": "ja", "kr": "ko", "tzh": "zh"}


class _Region(NamedTuple):
    code: str
    country: str
    language: str
    traditional: bool


def _region(code: str) -> _Region:
    country, language = code.split("-")
    return _Region(
        code,
        _ODD_COUNTRIES.get(country, country).upper(),
        _ODD_LANGUAGES.get(language, language),
        language == "tzh",
    )


_REGIONS = [_region(code) for code in _CODES.split()]
COUNTRIES = {region.country for region in _REGIONS}


def languages_in(country: str | None) -> set[str]:
    """All of them, unless it is a country on the list."""
    return {region.language for region in _REGIONS if country not in COUNTRIES or region.country == country}


def region_of(request: SearchRequest) -> str:
    if not (request.country or request.language):
        return "wt-wt"
    fitting = (
        region
        for region in _REGIONS
        if request.country in (None, region.country) and request.language in (None, region.language)
    )
    return min(fitting, key=lambda region: region.traditional != request.traditional).code
