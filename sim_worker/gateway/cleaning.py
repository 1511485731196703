"""Making an endpoint's words safe to store: no key, and nothing that a store or reader trips on."""

import base64
import json
import re
from dataclasses import replace
from urllib.parse import quote

from egobench.chat import ChatReply

MAX_REPLY_CHARS = 200_000
MAX_QUOTE_CHARS = 400
MIN_SECRET_CHARS = 6
"""A shorter key is a placeholder such as EMPTY, and hiding it would garble ordinary words."""

# PostgreSQL refuses NUL, UTF-8 has no lone surrogates, and InteractiveWorld takes Unicode's other
# line ends for the end of a result row.
_AWKWARD = {0: None, 0x85: "\n", 0x2028: "\n", 0x2029: "\n"} | dict.fromkeys(
    range(0xD800, 0xE000), "\N{REPLACEMENT CHARACTER}"
)


def clean_text(text: str, key: str) -> str:
    text = text.translate(_AWKWARD)
    if len(key) >= MIN_SECRET_CHARS:
        escaped = json.dumps(key)[1:-1]
        encoded = base64.b64encode(key.encode()).decode().rstrip("=")
        for form in (key, escaped, escaped.replace("/", r"\/"), quote(key, safe=""), encoded):
            text = text.replace(form, "[key]")
    return text


def clean_quote(text: str, key: str) -> str:
    """An endpoint's explanation as one short line, less any image that it echoed."""
    line = re.sub(r"[\w+/=-]{200,}", "…", " ".join(clean_text(text, key).split()))
    line = "".join(filter(str.isprintable, line[: MAX_QUOTE_CHARS + 1]))
    return line if len(line) <= MAX_QUOTE_CHARS else f"{line[:MAX_QUOTE_CHARS]}…"


def clean_reply(reply: ChatReply, key: str) -> ChatReply:
    text = clean_text(reply.text, key)
    return replace(
        reply,
        text=text[:MAX_REPLY_CHARS],
        truncated=reply.truncated or len(text) > MAX_REPLY_CHARS,
        finish_reason=clean_quote(reply.finish_reason, key)[:40],
        input_tokens=_count(reply.input_tokens),
        cached_tokens=_count(reply.cached_tokens),
        output_tokens=_count(reply.output_tokens),
    )


def _count(value: object) -> int | None:
    # The SDKs pass on whatever a server put there.
    return value if type(value) is int and 0 <= value < 10**8 else None
