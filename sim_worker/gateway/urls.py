"""An endpoint's URL, from whatever its owner pasted."""

import re
from urllib.parse import SplitResult, urlsplit

from sim_worker.messages import Endpoint, Provider
from taskpacks.errors import InputError

MAX_URL_CHARS = 2000
_WRAPPING = "\"'`<>“” \xa0\u200b\ufeff"  # what copying from code or a web page brings along

VENDOR_URLS: dict[Provider, str] = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com/v1",
    "gemini": "https://generativelanguage.googleapis.com/v1beta",
}

# What each provider's client adds by itself, and people copy along with the base.
_OPERATION: dict[Provider, str] = {
    "openai-compatible": r"(/chat/completions|/responses)$",
    "openai": r"(/chat/completions|/responses)$",
    "anthropic": r"/messages$",
    "gemini": r"/models(/[^/]+)?$",
}
_OPENAI_LIKE = ("openai", "openai-compatible")
_AZURE_HOST = r".+\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us)"
_API_VERSION = r"api-version=[\w.-]{1,40}"
_AZURE_DEFAULT_VERSION = "api-version=2024-10-21"


def normalise_base_url(provider: Provider, text: str) -> str:
    """The base URL to store, or "" for the vendor's own.

    No error quotes the URL, because a wrong one often holds a key.
    """
    text = text.strip().strip(_WRAPPING)
    if not text:
        if provider in VENDOR_URLS:
            return ""
        if provider == "world-model":
            raise InputError("A world model needs a URL, such as https://example.org/imagine.")
        raise InputError(f"An {provider} endpoint needs a URL, such as https://example.org/v1.")
    url = _split(text)
    query = url.query
    if "?" in text and not (provider in _OPENAI_LIKE and re.fullmatch(_API_VERSION, query)):
        raise InputError(
            "The URL holds a query (?…) other than Azure's api-version. Remove it; a key goes in "
            "its own field."
        )
    # Servers print 0.0.0.0 as their address when they mean this machine.
    host = re.sub(r"^0\.0\.0\.0(?=:|$)", "127.0.0.1", url.netloc.lower())
    path = url.path
    if provider in _OPERATION:
        path = re.sub(_OPERATION[provider], "", path.rstrip("/")).rstrip("/")
    if vendor := [known for known in VENDOR_URLS.values() if known.startswith(f"https://{host}/")]:
        path = path or urlsplit(vendor[0]).path
    if provider in _OPENAI_LIKE and not query:
        if re.fullmatch(_AZURE_HOST, host) and path in ("", "/openai"):
            path = "/openai/v1"
        elif re.search(r"/openai/deployments/[^/]+$", path):
            query = _AZURE_DEFAULT_VERSION
    return f"{url.scheme}://{host}{path}{'?' if query else ''}{query}"


def split_api_version(url: str) -> tuple[str, dict[str, str]]:
    """A normalised URL without its query, and the query that each request has to carry."""
    base, _, version = url.partition("?api-version=")
    return base, {"api-version": version} if version else {}


def base_url_of(endpoint: Endpoint) -> str:
    """Where the endpoint's calls go."""
    provider = endpoint.provider
    return normalise_base_url(provider, endpoint.base_url) or VENDOR_URLS[provider]


def _split(text: str) -> SplitResult:
    if len(text) > MAX_URL_CHARS:
        raise InputError(f"The URL is longer than {MAX_URL_CHARS} characters.")
    if not text.isprintable() or " " in text or "\\" in text:
        raise InputError("The URL holds a space, a backslash or an invisible character.")
    if not re.match(r"https?://", text, re.IGNORECASE):
        raise InputError("The URL must start with https:// (or http://, for a local server).")
    try:
        url = urlsplit(text)
        port = url.port
        host = (url.hostname or "").encode("idna")
    except ValueError:
        raise InputError("The URL's host or port is not valid.") from None
    if "@" in url.netloc:
        raise InputError("The URL holds a user name or password. Give the key in its own field.")
    if "#" in text:
        raise InputError("The URL holds a fragment (#…). Remove it.")
    if not host or port == 0:
        raise InputError("The URL's host or port is not valid.")
    return url
