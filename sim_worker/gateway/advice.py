"""What an endpoint's owner can do about a fault."""

from sim_worker.gateway.faults import Cause, Fault
from sim_worker.messages import Endpoint

_LOWER_FRAME_CAP = "or lower the frame cap, which makes the run a trial"
RAISE_CONTEXT = (
    "Raise the server's context length (Ollama: OLLAMA_CONTEXT_LENGTH, or num_ctx in the "
    "Modelfile; llama.cpp: --ctx-size; LM Studio: Context Length), turn off any truncation or "
    f"limit on images in a proxy, {_LOWER_FRAME_CAP}."
)
SERVE_IMAGES = (
    "Episodes need a vision model, served with image input on (llama.cpp: --mmproj), and no proxy "
    "that strips images."
)
FIX_REASONING_PARSER = (
    "The server's reasoning parser does not fit this model or its chat template: change or remove "
    "--reasoning-parser (vLLM, SGLang), or set --reasoning-format none (llama.cpp)."
)

_BY_CAUSE = {
    Cause.UNREACHABLE: "Check the host and port, and that the server is running.",
    Cause.CERTIFICATE: (
        "The server needs a valid certificate for its name. If it speaks plain HTTP, use http://."
    ),
    Cause.TIMED_OUT: "Raise the time-out, or lower the token cap or the reasoning effort.",
    Cause.BUSY: "It is overloaded or rate-limited: try later, or run fewer episodes at once.",
    Cause.BROKEN: "The server's own log should say why.",
    Cause.QUOTA: "The key's account is out of credit or quota.",
    Cause.REDIRECT: "Redirects are not followed: give the final URL.",
    Cause.NOT_FOUND: "Check the URL's path and the model's name.",
    Cause.MALFORMED: "Check that the URL is the API's, and that the provider is the right one.",
    Cause.TOO_LONG: "Set a token cap.",
    Cause.INPUT_LOST: RAISE_CONTEXT,
}


def advise(fault: Fault, endpoint: Endpoint) -> str:
    if fault.cause is Cause.KEY:
        if endpoint.api_key.get_secret_value():
            return "Check the key, and that it may use this model."
        return "The endpoint needs a key, and none was given."
    if fault.cause in (Cause.REJECTED, Cause.NOT_FOUND, Cause.BROKEN) and (
        advice := _by_wording(fault)
    ):
        return advice
    return _BY_CAUSE.get(fault.cause, "")


def blames_model_name(fault: Fault) -> bool:
    unknown = fault.mentions("not found", "not_found", "not exist", "unknown", "no such")
    return (unknown and fault.mentions("model")) or fault.mentions("invalid model", "is pinned to")


def _by_wording(fault: Fault) -> str:
    if fault.mentions("temperature"):
        return "This model refuses temperature 0: choose to leave out the temperature."
    if fault.mentions("reasoning_effort", "effort", "thinking level", "thinking_level"):
        return "This model refuses that reasoning effort: change it, or leave it empty."
    if fault.status == 413 or fault.mentions("payload size", "request_too_large"):
        return f"Raise the server's or its proxy's limit on request size, {_LOWER_FRAME_CAP}."
    if fault.mentions(
        "context", "too long", "maximum model length", "model-len", "sequence length"
    ):
        return (
            "The request does not fit the model's context. Raise the server's limit "
            f"(vLLM: --max-model-len), lower the token cap, {_LOWER_FRAME_CAP}."
        )
    if fault.mentions("image") and fault.mentions("at most", "too many", "limit", "maximum"):
        return (
            "Raise the server's limit on images per request "
            f"(vLLM: --limit-mm-per-prompt), {_LOWER_FRAME_CAP}."
        )
    if fault.mentions("max_tokens", "max_completion_tokens", "max_output_tokens"):
        return "Change the token cap, or leave it empty."
    if blames_model_name(fault):
        return "Check the model's name."
    return ""
