"""Reading an endpoint's error, in each shape that vendors and servers give one."""

import json
import math
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from egobench.chat import ChatReply
from sim_worker.gateway.faults import Cause, Fault

_CAUSES = {
    401: Cause.KEY,
    402: Cause.QUOTA,
    403: Cause.KEY,
    404: Cause.NOT_FOUND,
    405: Cause.NOT_FOUND,
    408: Cause.BROKEN,
    409: Cause.BROKEN,
    429: Cause.BUSY,
    501: Cause.NOT_FOUND,
    503: Cause.BUSY,
    529: Cause.BUSY,  # Anthropic's "overloaded"
}
_REFUSAL_CODES = {"content_filter", "content_policy_violation", "invalid_prompt"}


def find_fault(status: int, headers: Mapping[str, str], body: bytes) -> Fault | None:
    """The fault that a reply reports, or None if it is a JSON object and no error."""
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        document = None
    summary = f"The endpoint answered HTTP {status}"
    if 300 <= status < 400:
        said = headers.get("location", "")
        return Fault(Cause.REDIRECT, f"{summary}, a redirect", said=said, status=status)
    said = body.decode(errors="replace") if document is None else _explanation(document)
    if status < 300:
        if not isinstance(document, dict):
            return Fault(Cause.MALFORMED, "The reply is not a JSON object", said=said)
        # Routers that have already sent their 200 report an upstream failure in the body.
        if not document.get("error") or document.get("ok") is True:
            return None
        summary = "The endpoint reported an error"
    fault = Fault(
        _CAUSES.get(status, Cause.REJECTED if 400 <= status < 500 else Cause.BROKEN),
        summary,
        said=said,
        status=status,
        code=_code(document),
        retry_after_s=_retry_after_s(headers, document),
    )
    if fault.mentions("insufficient_quota", "credit balance is too low"):
        fault.cause = Cause.QUOTA  # OpenAI's 429 and Anthropic's 400, which waiting won't cure
    elif status == 400 and fault.mentions("api key not valid", "api key expired"):
        fault.cause = Cause.KEY  # Gemini's way to say 401
    return fault


def models_own_result(fault: Fault) -> ChatReply | None:
    """The two results that OpenAI's API reports as a 400, though the endpoint is well."""
    if fault.status == 400 and fault.code in _REFUSAL_CODES:
        return ChatReply("", finish_reason="content_filter")
    if fault.status == 400 and fault.mentions("model output limit was reached"):
        return ChatReply("", finish_reason="length", truncated=True)
    return None


def _explanation(document: object) -> str:
    match document:
        case str(text) | {"error": {"message": str(text)}} | {"error": str(text)}:
            return text
        case {"message": str(text)} | {"detail": str(text)}:
            return text
        case {"detail": list(problems)}:  # FastAPI's, less the echo of the whole request
            return "; ".join(
                f"{problem.get('loc')}: {problem.get('msg')}"
                for problem in problems
                if isinstance(problem, dict)
            )
        case [{"error": _} as first, *_]:
            return _explanation(first)
    return ""


def _code(document: object) -> str:
    match document:
        case {"error": {"code": str(code)} | {"status": str(code)} | {"type": str(code)}}:
            return code
    return ""


def _retry_after_s(headers: Mapping[str, str], document: object) -> float | None:
    waits: list[float] = []
    with suppress(KeyError, ValueError):
        waits.append(float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        waits.append(float(headers["retry-after"]))
    with suppress(KeyError, ValueError, OverflowError):
        waits.append(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    match document:
        case {"error": {"details": list(details)}}:  # google.rpc.RetryInfo
            for detail in details:
                with suppress(KeyError, TypeError, ValueError):
                    waits.append(float(str(detail["retryDelay"]).removesuffix("s")))
    return next((max(wait, 0.0) for wait in waits if math.isfinite(wait)), None)
