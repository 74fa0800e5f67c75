"""Judges from its text alone whether a URL may be told to a provider."""

import re
from enum import IntEnum
from urllib.parse import unquote_plus, urlsplit

_SECRET_PARAMETER = re.compile(
    r"""(?!(next|prev)?_?page_?token=) (
        (\S*[-_.])?(sig|jwt|pwd|pass|passcode|hmac|otp|hdnts|hdnea) =.+
      | \S*(signature|token_*|secret|password|passwd|credentials?|authorization|tempauth|sess(ion)?_?id
           | (api|access|auth|secret|rl|resource)[-_]?key(id)?) =.+
      # These names also carry search words, page numbers and product codes.
      | (\S*[-_.])?(sign|auth|key|ticket|sid) =[ -~]{7,}
      | (\S*[-_.])?(code|hash|md5|session|share|invite) =[!-~]{16,}
    )""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_WEB_TOKEN = re.compile(r"(?<![\w-])eyJ[\w-]++\.eyJ")


class Secrecy(IntEnum):
    OPEN = 0
    RANDOM = 1
    """It holds a long random-looking value, which may be all that guards the page."""
    SECRET = 2
    """It holds a password, a signature or a token."""


def secrecy(url: str) -> Secrecy:
    return Secrecy.SECRET if carries_secret(url) else Secrecy.OPEN


def for_provider(url: str) -> str:
    """The URL as a provider may see it: with no fragment but a plain route."""
    page, _, fragment = url.partition("#")
    route = re.match(r"(!/?|/)[\w/.-]*", fragment)
    return f"{page}#{route[0]}" if route else page


def carries_secret(url: str) -> bool:
    """Whether the URL holds a password, a signature or a token."""
    parts = urlsplit(url)
    parameters = f"{parts.query}&{parts.fragment}&{parts.path.partition(';')[2]}"
    # Decoded before it is split, because a viewer's or a login's URL may hold a signed one.
    pairs = (pair.partition("=") for pair in re.split("[&;?#]", unquote_plus(parameters)))
    return (
        "@" in parts.netloc
        or _WEB_TOKEN.search(url) is not None
        or any(_SECRET_PARAMETER.match(f"{name[-64:]}={value[:16]}") for name, _, value in pairs)
    )
