"""Tells a finished run from a failed one. The exit code proves neither."""

import re
from typing import Any

from search_failover import (
    AuthFailure,
    EngineError,
    EngineTimeout,
    ProgramOutput,
    QuotaExhausted,
    RateLimited,
    RequestError,
    ServerError,
    last_json_object,
    objects,
)

SETTINGS = "~/.gemini/antigravity-cli/settings.json"
UNIT_S = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
DURATION_PART = r"(\d{1,9}(?:\.\d{1,9})?)(ms|[dhms])"
QUOTA = r"quota reached"
SIGNED_OUT = r"authentication (?:failed|required)|unauthenticated|code 401\b"
THROTTLED = r"resource_exhausted|code 429\b"
TIMED_OUT = r"timeout waiting for response"
BAD_CALL = r"schema|(?:unknown|invalid) model|model.{0,80}not (?:found|recognized)|\bflags?\b"
BAD_FLAG_EXIT = 2


def finished_reply(output: ProgramOutput) -> dict[str, Any]:
    """The run's JSON object, unless the run failed."""
    reply = last_json_object(output.stdout, "status") or {}
    succeeded = reply.get("status") == "SUCCESS" and not output.exit_code
    finished = succeeded and reply.get("finished_reason") not in ("error", "print_timeout", "interrupted")
    # With an answer in hand, whatever stderr says was overcome.
    if finished and reply.get("structured_output"):
        return reply
    if failure := _named_failure(output, reply):
        raise failure
    if not finished:
        raise ServerError(_reason(output, reply))
    return reply


def refuse_if_denied(reply: dict[str, Any], tool: str, *, answered: bool) -> None:
    """A denied run goes on and reports success; without `tool`, its answer can only be from memory."""
    denied = [str(denial.get("action")) for denial in objects(reply.get("denied_actions") or [])]
    if tool in denied:
        raise RequestError(f'agy may not use {tool}; add "{tool}(*)" to permissions.allow in {SETTINGS}')
    if denied and not answered:
        # Never suggest allowing what was denied: it may be the shell.
        raise RequestError(
            f'agy was denied {denied[0]} and gave up; it needs only "{tool}(*)" '
            f"in permissions.allow in {SETTINGS}"
        )


def _named_failure(output: ProgramOutput, reply: dict[str, Any]) -> EngineError | None:
    # The model's own text is left out, or a page could talk the engine into a week's rest.
    said = f"{reply.get('error', '')}\n{output.stderr}\n{'' if reply else output.stdout}"

    def says(words: str) -> bool:
        return bool(re.search(words, said, re.IGNORECASE))

    if says(QUOTA):
        return _quota_exhausted(said)
    if says(SIGNED_OUT):
        # The CLI's own words hold a login link.
        return AuthFailure("not signed in; run `agy` once to sign in")
    if says(THROTTLED):
        return RateLimited(_reason(output, reply))
    if reply.get("finished_reason") == "print_timeout" or says(TIMED_OUT):
        return EngineTimeout("agy stopped waiting for the model")
    if output.exit_code == BAD_FLAG_EXIT or (output.exit_code == 1 and says(BAD_CALL)):
        return RequestError(_reason(output, reply))
    return None


def _quota_exhausted(said: str) -> QuotaExhausted:
    if not (reset := re.search(rf"resets in ((?:{DURATION_PART} ?)+)", said, re.IGNORECASE)):
        return QuotaExhausted("quota reached")
    wait = sum(float(count) * UNIT_S[unit] for count, unit in re.findall(DURATION_PART, reset[1].lower()))
    return QuotaExhausted(f"quota reached; it resets in {reset[1].strip()}", retry_after=wait)


def _reason(output: ProgramOutput, reply: dict[str, Any]) -> str:
    model_error = last_json_object(output.stderr, "short_error") or {}
    return str(model_error.get("short_error") or reply.get("error") or output.complaint)
