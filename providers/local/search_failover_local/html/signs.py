"""Tells a short real page from a bot wall, a login, an error page or a shell for scripts."""

import re

from search_failover_local.documents import Unreadable, Wall
from search_failover_local.html.dom import Element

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
_MOUNT_POINT = "#root, #app, #__next, #__nuxt, #___gatsby, #react-root, #content, app-root, [ng-view], main"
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
    if len(text) >= _A_PARAGRAPH or not root.select_one("script:not([type*=json])"):
        return False
    if not text or any(not point.text.strip() for point in root.select(_MOUNT_POINT)[:5]):
        return True
    if _NEEDS_SCRIPTS.search(text) or (len(text) < _A_FEW_WORDS and _PLACEHOLDER.search(text)):
        return True
    notices = " ".join(notice.text for notice in root.select("noscript")[:5])
    return len(text) < _A_FEW_WORDS and (
        bool(_NEEDS_SCRIPTS.search(notices)) or len(_scripts(root)) > _HEAVY_SCRIPTS
    )


def _scripts(root: Element) -> str:
    return "".join(script.text for script in root.iter_elements("script"))
