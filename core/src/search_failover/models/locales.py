"""Countries and languages: their ISO codes, their names, and the language that a query is written in."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

_COUNTRIES = """
AD Andorra, AE United Arab Emirates, AF Afghanistan, AG Antigua and Barbuda, AI Anguilla, AL Albania,
AM Armenia, AO Angola, AQ Antarctica, AR Argentina, AS American Samoa, AT Austria, AU Australia, AW Aruba,
AX Aland Islands, AZ Azerbaijan, BA Bosnia and Herzegovina, BB Barbados, BD Bangladesh, BE Belgium,
BF Burkina Faso, BG Bulgaria, BH Bahrain, BI Burundi, BJ Benin, BL Saint Barthelemy, BM Bermuda, BN Brunei,
BO Bolivia, BQ Caribbean Netherlands, BR Brazil, BS Bahamas, BT Bhutan, BV Bouvet Island, BW Botswana,
BY Belarus, BZ Belize, CA Canada, CC Cocos Islands, CD DR Congo, CF Central African Republic, CG Congo,
CH Switzerland, CI Ivory Coast, CK Cook Islands, CL Chile, CM Cameroon, CN China, CO Colombia,
CR Costa Rica, CU Cuba, CV Cape Verde, CW Curacao, CX Christmas Island, CY Cyprus, CZ Czech Republic,
DE Germany, DJ Djibouti, DK Denmark, DM Dominica, DO Dominican Republic, DZ Algeria, EC Ecuador, EE Estonia,
EG Egypt, EH Western Sahara, ER Eritrea, ES Spain, ET Ethiopia, FI Finland, FJ Fiji, FK Falkland Islands,
FM Micronesia, FO Faroe Islands, FR France, GA Gabon, GB United Kingdom, GD Grenada, GE Georgia,
GF French Guiana, GG Guernsey, GH Ghana, GI Gibraltar, GL Greenland, GM Gambia, GN Guinea, GP Guadeloupe,
GQ Equatorial Guinea, GR Greece, GS South Georgia and the South Sandwich Islands, GT Guatemala, GU Guam,
GW Guinea-Bissau, GY Guyana, HK Hong Kong, HM Heard Island and McDonald Islands, HN Honduras, HR Croatia,
HT Haiti, HU Hungary, ID Indonesia, IE Ireland, IL Israel, IM Isle of Man, IN India,
IO British Indian Ocean Territory, IQ Iraq, IR Iran, IS Iceland, IT Italy, JE Jersey, JM Jamaica, JO Jordan,
JP Japan, KE Kenya, KG Kyrgyzstan, KH Cambodia, KI Kiribati, KM Comoros, KN Saint Kitts and Nevis,
KP North Korea, KR South Korea, KW Kuwait, KY Cayman Islands, KZ Kazakhstan, LA Laos, LB Lebanon,
LC Saint Lucia, LI Liechtenstein, LK Sri Lanka, LR Liberia, LS Lesotho, LT Lithuania, LU Luxembourg,
LV Latvia, LY Libya, MA Morocco, MC Monaco, MD Moldova, ME Montenegro, MF Saint Martin, MG Madagascar,
MH Marshall Islands, MK North Macedonia, ML Mali, MM Myanmar, MN Mongolia, MO Macao,
MP Northern Mariana Islands, MQ Martinique, MR Mauritania, MS Montserrat, MT Malta, MU Mauritius,
MV Maldives, MW Malawi, MX Mexico, MY Malaysia, MZ Mozambique, NA Namibia, NC New Caledonia, NE Niger,
NF Norfolk Island, NG Nigeria, NI Nicaragua, NL Netherlands, NO Norway, NP Nepal, NR Nauru, NU Niue,
NZ New Zealand, OM Oman, PA Panama, PE Peru, PF French Polynesia, PG Papua New Guinea, PH Philippines,
PK Pakistan, PL Poland, PM Saint Pierre and Miquelon, PN Pitcairn, PR Puerto Rico, PS Palestine,
PT Portugal, PW Palau, PY Paraguay, QA Qatar, RE Reunion, RO Romania, RS Serbia, RU Russia, RW Rwanda,
SA Saudi Arabia, SB Solomon Islands, SC Seychelles, SD Sudan, SE Sweden, SG Singapore, SH Saint Helena,
SI Slovenia, SJ Svalbard and Jan Mayen, SK Slovakia, SL Sierra Leone, SM San Marino, SN Senegal, SO Somalia,
SR Suriname, SS South Sudan, ST Sao Tome and Principe, SV El Salvador, SX Sint Maarten, SY Syria,
SZ Eswatini, TC Turks and Caicos Islands, TD Chad, TF French Southern Territories, TG Togo, TH Thailand,
TJ Tajikistan, TK Tokelau, TL Timor-Leste, TM Turkmenistan, TN Tunisia, TO Tonga, TR Turkey,
TT Trinidad and Tobago, TV Tuvalu, TW Taiwan, TZ Tanzania, UA Ukraine, UG Uganda,
UM United States Minor Outlying Islands, US United States, UY Uruguay, UZ Uzbekistan, VA Vatican City,
VC Saint Vincent and the Grenadines, VE Venezuela, VG British Virgin Islands, VI US Virgin Islands,
VN Vietnam, VU Vanuatu, WF Wallis and Futuna, WS Samoa, YE Yemen, YT Mayotte, ZA South Africa, ZM Zambia,
ZW Zimbabwe
"""
_LANGUAGES = """
aa ab ae af ak am an ar as av ay az ba be bg bh bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee
el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is
it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms
mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk
sl sm sn so sq sr ss st su sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi
yo za zh zu
"""
_NAMED_LANGUAGES = """
ar Arabic, bn Bengali, cs Czech, da Danish, de German, el Greek, en English, es Spanish, fa Persian,
fi Finnish, fr French, he Hebrew, hi Hindi, hu Hungarian, id Indonesian, it Italian, ja Japanese, ko Korean,
ms Malay, nl Dutch, no Norwegian, pl Polish, pt Portuguese, ro Romanian, ru Russian, sv Swedish, th Thai,
tr Turkish, uk Ukrainian, vi Vietnamese, zh Chinese, zh Simplified Chinese, zh-hant Traditional Chinese,
zh 中文, zh cn, ja jp, he iw
"""
_OTHER_COUNTRY_NAMES = (
    "GB UK, GB Britain, GB Great Britain, US USA, US U.S., KR Korea, AE UAE, CZ Czechia, CN 中国"
)
_LANGUAGE_TAG = re.compile(r"([a-z]{2})(?:-[a-z0-9]{2,4}){0,2}")
_TRADITIONAL = re.compile(r"zh-(hant|tw|hk|mo)\b")

# Compiled on first use, since such ranges take milliseconds.
_KANA, _HANGUL, _HAN = "[\u3041-\u30fa]", "[\uac00-\ud7af]", "[\u3400-\u9fff]"
# Names of things are in Latin letters in any language, but these words make a sentence English.
_ENGLISH = re.compile(
    r"\b(?:what|how|why|who|when|where|does|is|are|the|of|in|to|for|from|means?|meaning|translat\w+|english)\b"
)


def _pairs(table: str) -> list[tuple[str, str]]:
    return re.findall(r"([\w-]+) ([^,\n]+)", table)


COUNTRY_NAMES = dict(_pairs(_COUNTRIES))
"""Each ISO 3166-1 code's usual English name."""


class Language(NamedTuple):
    code: str
    traditional: bool = False


def country_named(word: str) -> str | None:
    """The code for a code, a name, or a locale such as `en-GB`."""
    word = word.strip().lower()
    names = {name.lower(): code for code, name in (*COUNTRY_NAMES.items(), *_pairs(_OTHER_COUNTRY_NAMES))}
    word = re.sub(r"^[a-z]{2}[-_](?=[a-z]{2}$)", "", word)
    return word.upper() if word.upper() in COUNTRY_NAMES else names.get(word)


def language_named(word: str) -> Language | None:
    """The language for a code, a tag such as `zh-TW`, or a name."""
    word = word.strip().lower().replace("_", "-")
    word = next((code for code, name in _pairs(_NAMED_LANGUAGES) if name.lower() == word), word)
    tag = _LANGUAGE_TAG.fullmatch(word)
    return Language(tag[1], bool(_TRADITIONAL.match(word))) if tag and tag[1] in _LANGUAGES.split() else None


def _in_charset(codec: str, first: bytes, last: bytes) -> Callable[[str], bool]:
    return lambda character: first <= character.encode(codec, "ignore") <= last


# The everyday characters of each national standard.
_WRITES = {
    Language("zh"): _in_charset("gb2312", b"\xb0\xa1", b"\xf7\xfe"),
    Language("zh", traditional=True): _in_charset("big5", b"\xa4\x40", b"\xc6\x7e"),
    Language("ja"): _in_charset("euc_jp", b"\xb0\xa1", b"\xcf\xd3"),
}


@lru_cache(maxsize=64)
def possible_languages(query: str) -> tuple[Language, ...]:
    """Which of Chinese, Japanese and Korean the query may be in. Empty if it only quotes such words."""
    if query.isascii():
        return ()
    kana, hangul, han = (re.findall(script, query) for script in (_KANA, _HANGUL, _HAN))
    characters, words = len(kana) + len(hangul) + len(han), len(re.findall("[a-zA-Z]+", query))
    quoted = words and (characters == 1 or (_ENGLISH.search(query.lower()) and 2 * words > characters))
    if quoted or not characters:
        return ()
    if kana or hangul:
        return (Language("ja" if len(kana) >= len(hangul) else "ko"),)
    counts = {language: sum(map(writes, han)) for language, writes in _WRITES.items()}
    return tuple(language for language, count in counts.items() if count == max(counts.values()))


def language_of(query: str) -> Language | None:
    """The query's language, if its characters leave no doubt."""
    possible = possible_languages(query)
    return possible[0] if len({language.code for language in possible}) == 1 else None
