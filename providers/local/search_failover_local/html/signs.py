"""Tells a short real page from a bot wall, a login, an error page or a shell for scripts."""

import re

from search_failover_local.documents import Unreadable, Wall
from search_failover_local.html.dom import Element, first_words
from search_failover_local.html.prepare import FRAMES

SHORT_PAGE = 1000
"""Characters of content. A page with more is real, whatever else it holds."""
_A_FEW_WORDS = 150
_A_PARAGRAPH = 400
_HEAVY_SCRIPTS = 50_000

# Marks of the challenge itself. Protected sites load the same vendors' sensors on every ordinary page.
_CHALLENGE = (
    "#challenge-form, #challenge-running, #challenge-error-text, #cf-error-details, #px-captcha, "
    "#anubis_challenge, #sec-if-cpt-container, #aliyunCaptcha-sliding-element, "
    "form[action*=validateCaptcha], [src*='captcha-delivery.com'], iframe[src*=_Incapsula_Resource]"
)
_CHALLENGE_SCRIPT = re.compile(r"_cf_chl_opt|window\.gokuProps|acw_sc__v2")
_CAPTCHA = ".g-recaptcha, .h-captcha, .cf-turnstile, .geetest_holder, iframe[src*=captcha]"
_ASKS_FOR_PROOF = re.compile(
    r"(?i)\b(you(r| are|'re)\b.{0,30}\b(human|(ro)?bot|person)|to (continue|proceed))\b"
)
_FIELD = "textarea, input:is([type=text], [type=email], :not([type]))"
_LOGIN_TITLE = re.compile(r"\b(log|sign)[ -]?[io]n\b|登[录錄入陆]|ログイン", re.IGNORECASE)
_ERROR_TITLE = re.compile(
    r"(error )?(404|50[0234])?\W*((page |file )?not found|页面不存在|internal server error|bad gateway"
    r"|service (temporarily )?unavailable)?\W*",
    re.IGNORECASE,
)
_MOUNT_POINT = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #react-root, #content, #swagger-ui, app-root, redoc, "
    "[ng-view]"
)
_STORY_HOLDER = (
    "main, [role=main], [itemprop=articleBody], article:only-of-type, div:is([class$=-body], "
    "[class$=-content]):is([class*=post-], [class*=article-], [class*=entry-], [class*=story-])"
)
_BUSY = "[aria-busy=true], main :is([class*=skeleton i], [class*=loading i], [data-testid*=loading])"
_NEEDS_SCRIPTS = re.compile(
    r"(enable|turn on|requires?|needs?|without|activate|启用|开启) ?javascript"
    r"|javascript (is|must be|needs to be|seems to be|appears to be|has been) "
    r"(required|needed|disabled|enabled|off|not (available|enabled|supported)|turned|switched)",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"^\W*(loading|please wait|redirecting|正在加载|加载中)\W*$|^[^`\n]*\{\{.+?\}\}", re.I | re.M
)
_WE_USE_COOKIES = re.compile(
    r"(?i)(\b(we|wir|nous|wij|vi|noi|usamos|utilizamos|utilizziamo|this (web)?site|our partners)\b|我们|我們)"
    r"[^.。]{0,150}(cookie|personal data|information on (a|your) device)"
)
_ACCEPT = re.compile(
    r"(?i)\W*(yes,? )?(i |alle[sn]? |tout |j.|全部)?(accept|agree|allow|consent|akzeptieren"
    r"|zustimmen|einverstanden|aceptar|aceitar|accett|akkoord|godkänn|同意|接受)"
)
_ABOUT_PRIVACY = re.compile(
    r"(?i)polic|statement|notice|about|terms|richtlinie|erklärung|politi|^\W*(cookies|privacy)\W*($|[-|])|政策"
)
_CONSENT_WORD = re.compile(
    r"(?i)cookie|consent|accept|reject|refuse|privacy|personali[sz]|partner|\bdata\b|\bads?\b|advert|einwillig"
    r"|daten|werbung|donn.es|publici|datos|dati|隐私|隱私"
)
_LONGEST_CONSENT = 3000
_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)")
_NOT_LETTERS = re.compile(r"[\W_]+")
# What an app shows until its scripts have run, or when they fail.
_NOTICE = re.compile(
    r"(?i)\b(reload|refresh) (the|this|your) (page|browser)|try again|something went wrong|ad.?block"
    r"|(did|could|can)( ?not|n.t) (be )?load|failed to load|(unsupported|outdated|supported|modern) browser"
    r"|browser (is|may be) (not|no longer|out of date|un)|(update|upgrade) your browser"
)


def refuse_if_wall(root: Element, title: str, text: str) -> None:
    """Raise if a short page, whose untouched tree is `root` and whose content is `text`, is not content."""
    if root.select_one(_CHALLENGE) or _CHALLENGE_SCRIPT.search(_scripts(root)):
        raise Wall("bot wall: the site asks for a captcha or a browser check")
    # A captcha beside fields to fill in guards a form, not the page.
    is_about_it = len(text) < _A_FEW_WORDS or _ASKS_FOR_PROOF.search(text)
    if is_about_it and root.select_one(_CAPTCHA) and not root.select_one(_FIELD):
        raise Wall("bot wall: the site asks for a captcha")
    if len(text) < _A_PARAGRAPH:
        if root.select_one("input[type=password]") and _LOGIN_TITLE.search(title):
            raise Wall("the site asks for a login")
        if any(map(str.isalnum, title)) and _ERROR_TITLE.fullmatch(re.split(r" [-|\u2013·] ", title)[0]):
            raise Unreadable("the site shows an error page")


def may_ask_for_consent(title: str, text: str) -> bool:
    """Whether a page's content opens with the site's use of cookies, though it is not the site's policy."""
    if len(text) > _LONGEST_CONSENT or _ABOUT_PRIVACY.search(title):
        return False
    return bool(_WE_USE_COOKIES.search(text[:_A_PARAGRAPH]))


def refuse_if_consent_page(root: Element, text: str) -> None:
    """Raise if all that the page offers is to accept cookies. Under a banner, there is other text too."""
    lines = [line for line in text.splitlines() if len(line) >= _A_FEW_WORDS / 2]
    on_topic = sum(len(line) for line in lines if _CONSENT_WORD.search(line))
    if 3 * on_topic < 2 * sum(map(len, lines)):
        return
    buttons = root.select("button, [role=button], input:is([type=submit], [type=button]), a[class]")
    if any(_ACCEPT.match(button.text or button.attr("value", "")) for button in buttons):
        raise Wall("the site asks for consent to cookies before it shows the page")


def without_notices(root: Element, text: str) -> str:
    """The text of a page that scripts write, without what it says about needing them or failing to load."""
    if not root.select_one("script:not([type*=json])"):
        return text
    notices = [part for part in root.select("noscript")[:5] if _NEEDS_SCRIPTS.search(part.text)]
    for mount in root.select(_MOUNT_POINT)[:5]:
        said = " ".join(mount.text.split())
        if len(said) < _A_PARAGRAPH and not mount.select_one("h1, pre, code, a[href] ~ a[href]"):
            notices += [mount] if _NOTICE.search(said) or _NEEDS_SCRIPTS.search(said) else []
    words = "".join(_NOT_LETTERS.sub("", notice.text) for notice in notices)
    return "\n".join(line for line in text.split("\n") if not _is_among(line, words)).strip()


def _is_among(line: str, words: str) -> bool:
    letters = _NOT_LETTERS.sub("", without_targets(line))
    return bool(letters) and letters in words


def without_targets(markdown: str) -> str:
    return _LINK_TARGET.sub("", markdown)


def is_shell(root: Element, text: str) -> bool:
    """Whether scripts would have written the real content. Being short is not enough."""
    if not root.select_one("script:not([type*=json])"):
        return False
    if not text or _has_empty(root, _STORY_HOLDER):
        return True
    if len(text) >= _A_PARAGRAPH:
        return False
    if _has_empty(root, _MOUNT_POINT) or root.select_one(_BUSY):
        return True
    if _NEEDS_SCRIPTS.search(text) or (len(text) < _A_FEW_WORDS and _PLACEHOLDER.search(text)):
        return True
    notices = " ".join(notice.text for notice in root.select("noscript")[:5])
    return len(text) < _A_FEW_WORDS and (
        bool(_NEEDS_SCRIPTS.search(notices)) or len(_scripts(root)) > _HEAVY_SCRIPTS
    )


def is_loading(root: Element) -> bool:
    """Whether the place for the story is empty, however much text surrounds it."""
    return _has_empty(root, _STORY_HOLDER)


def is_framed(root: Element, text: str) -> bool:
    """Whether the content is another document, shown in a frame."""
    frames = root.select("frameset" if len(text) >= _A_FEW_WORDS else FRAMES)
    return any("srcdoc" not in frame.attrs for frame in frames)


def _has_empty(root: Element, selector: str) -> bool:
    return any(not first_words(part) and not part.select_one("img") for part in root.select(selector)[:5])


def _scripts(root: Element) -> str:
    return "".join(script.text for script in root.iter_elements("script"))
