"""One module for each vendor's API. Each SDK takes seconds to import, so only on first use."""

from importlib import import_module
from typing import Protocol, cast

import httpx2

from egobench.chat import ChatReply, ChatRequest
from sim_worker.messages import Endpoint, Provider

NO_KEY = "held-by-the-transport"
"""What an SDK gets for a key, so that it looks for none in the environment."""

_MODULES: dict[Provider, str] = {
    "openai-compatible": "openai_chat",
    "openai": "openai_chat",
    "anthropic": "anthropic_messages",
    "gemini": "gemini_content",
    "http-json": "http_json",
    "world-model": "world_model",
}


class Adapter(Protocol):
    def headers(self, key: str, url: str) -> dict[str, str]:
        """The headers that the API wants, given a key that may be empty."""

    def send(self, http: httpx2.Client, endpoint: Endpoint, request: ChatRequest) -> ChatReply:
        """Make one try. The endpoint's URL and the request's token cap are final."""


def adapter_for(endpoint: Endpoint) -> Adapter:
    module = _MODULES[endpoint.provider]
    if module == "openai_chat" and endpoint.findings.responses_api:
        module = "openai_responses"
    return cast(Adapter, import_module(f"{__name__}.{module}"))
