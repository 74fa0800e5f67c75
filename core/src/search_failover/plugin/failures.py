"""Makes what an engine raises, or reports on the side, safe to store and show, however its plugin slipped."""

import math

import httpx
from pydantic import ValidationError

from search_failover.models.errors import EngineError, ServerError
from search_failover.models.notes import Note, Remark
from search_failover.models.outcomes import ACCOUNT_FAULTS, SEARCHED, TRANSIENT, Outcome
from search_failover.models.values import Usage
from search_failover.net import clients
from search_failover.plugin.wire import http_error
from search_failover.text.redaction import Redactor

_OF_A_PAGE = (Outcome.THIN, Outcome.BLOCKED, Outcome.NOT_FOUND)
_RAISED = (*ACCOUNT_FAULTS, *TRANSIENT, *SEARCHED, *_OF_A_PAGE, Outcome.REQUEST_ERROR)


def classify(error: BaseException) -> EngineError:
    return http_error(error.response) if isinstance(error, httpx.HTTPStatusError) else clients.classify(error)


def safe_error(raised: BaseException, redactor: Redactor) -> EngineError:
    error = classify(raised)
    if error.outcome not in _RAISED:
        error = ServerError(error.detail)
    vars(error)["outcome"] = Outcome(error.outcome)
    error.detail = redactor.message(str(error.detail))
    error.status = error.status if isinstance(error.status, int) else None
    error.args = (error.detail,)
    return error


def safe_usage(reported: object, redactor: Redactor) -> Usage | None:
    """None for anything that is not usable figures."""
    if reported is None:
        return None
    try:
        usage = Usage.model_validate(vars(reported) if isinstance(reported, Usage) else reported)
    except ValidationError:
        return None
    if not all(
        math.isfinite(figure or 0) for figure in (usage.used, usage.limit, usage.balance, usage.prepaid)
    ):
        return None
    texts = {name: getattr(usage, name) for name in ("unit", "plan", "detail")}
    return usage.model_copy(update={name: redactor.message(text) for name, text in texts.items() if text})


def safe_notes(notes: object, redactor: Redactor) -> list[Note]:
    said = notes if isinstance(notes, list | tuple) else filter(None, [notes])
    return [Remark.SAID(text=redactor.message(str(note), 300)) for note in list(said)[:10]]
