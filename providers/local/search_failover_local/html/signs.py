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
    r"|javascript (is|must be|needs to be) (required|disabled|enabled|not available|turned)",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"^\W*(loading|please wait|redirecting|正在加载|加载中)\W*$|^[^`\n]*\{\{.+?\}\}", re.I | re.M
)


def refuse_if_wall(root: Element, title: str, text: str) -> None:
    """Raise if a short page, whose untouched tree is `root` and whose content is `text`, is not content."""
    if root.select_one(_CHALLENGE) or _CHALLENGE_SCRIPT.search(_scripts(root)):
        raise Wall("bot wall")
    # A captcha beside fields to fill in guards a form, not the page.
    if len(text) < _A_FEW_WORDS and root.select_one(_CAPTCHA) and not root.select_one(_FIELD):
        raise Wall("bot wall")
    if len(text) < _A_PARAGRAPH:
        if root.select_one("input[type=password]") and _LOGIN_TITLE.search(title):
            raise Wall("the site asks for a login")
        if any(map(str.isalnum, title)) and _ERROR_TITLE.fullmatch(re.split(r" [-|\u2013·] ", title)[0]):
            raise Unreadable("the site shows an error page")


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
