"""A model endpoint on loopback that speaks every provider's API, as well or badly as a test asks.

    with FakeEndpoint(["Pick up the cup.", Error(503), "$done$"]) as fake:
        model = connect(fake.endpoint("anthropic"), LOOPBACK)

An answer is a string, `Say`, `Error`, `Raw` or `Drop`. Give a list (the last one repeats), or a
function of the `Call`. A list is not spent on the endpoint check, which `attentive` answers.
"""

import base64
import io
import json
import math
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image, ImageColor

from sim_worker.messages import AddressPolicy, Endpoint

LOOPBACK = AddressPolicy(allow_loopback=True)
PROVIDERS = ["openai-compatible", "openai", "anthropic", "gemini", "http-json"]


@dataclass
class Say:
    text: str | None
    truncated: bool = False
    delay_s: float = 0
    output_tokens: int = 7
    input_tokens: int | None = 100


@dataclass
class Error:
    """An error in the provider's own shape. It asks for no wait, unless `headers` differ."""

    status: int
    message: str = "Something went wrong."
    code: str | None = None
    headers: dict = field(default_factory=lambda: {"Retry-After": "0"})


@dataclass
class Raw:
    """Any reply at all. With `drip_s`, one byte at a time."""

    body: bytes | dict | list
    status: int = 200
    headers: dict = field(default_factory=dict)
    drip_s: float = 0


class Drop:
    """Hang up without a word."""


@dataclass
class Turn:
    role: str
    text: str
    images: list


@dataclass
class Call:
    api: str
    path: str
    headers: dict
    """With lower-case names."""
    body: bytes

    def __post_init__(self):
        self.json = json.loads(self.body)
        self.system, self.turns = _READERS[self.api](self.json)
        self.images = [image for turn in self.turns for image in turn.images]
        self.text = "\n".join([self.system, *(turn.text for turn in self.turns)])
        self.role = self.headers.get("egoboard-role")
        self.turn = int(self.headers.get("egoboard-turn", 0))
        bearer = self.headers.get("authorization", "").removeprefix("Bearer ")
        self.key = self.headers.get("x-api-key") or self.headers.get("x-goog-api-key") or bearer


def attentive(call):
    """What a model that reads and sees answers to the endpoint check."""
    question = call.turns[-1].text
    if "code word?" in question and (planted := re.search(r"code word is (\w+)", call.text)):
        return planted[1]
    if "What colour" in question:
        pixels = [Image.open(io.BytesIO(image)).getpixel((0, 0)) for image in call.images]
        for name in ("red", "blue", "green", "yellow"):
            if any(math.dist(ImageColor.getrgb(name), pixel) < 20 for pixel in pixels):
                return f"{name.title()}."
    return "ready"


class FakeEndpoint:
    def __init__(self, answers=("$silent$",), *, key="", model="fake-model", tls=None):
        self.answers = answers
        self.key = key
        self.model = model
        self.calls = []
        """Every request to a model's path, with the bytes that it brought."""
        self._answered = 0
        self._lock = threading.Lock()
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.origin = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def url(self, provider="openai-compatible"):
        return self.origin + {"gemini": "/v1beta", "http-json": "/generate"}.get(provider, "/v1")

    def endpoint(self, provider="openai-compatible", **changes):
        fields = {"base_url": self.url(provider), "model": self.model, "api_key": self.key}
        return Endpoint(provider=provider, **fields | changes)

    @property
    def episode_calls(self):
        return [call for call in self.calls if call.role != "check"]

    def answer(self, call):
        self.calls.append(call)
        if self.key and call.key != self.key:
            return Error(401, f"Incorrect API key provided: {call.key}", "invalid_api_key")
        asked = call.json.get("model", self.model)
        if call.api == "gemini":
            asked = call.path.partition("/models/")[2].partition(":")[0]
        if asked != self.model:
            return Error(404, f"The model `{asked}` does not exist.", "model_not_found")
        if callable(self.answers):
            return self.answers(call)
        if call.role == "check":
            return attentive(call)
        with self._lock:
            self._answered += 1
            return self.answers[min(self._answered, len(self.answers)) - 1]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/v1/models":
            self._send(Raw({"object": "list", "data": [{"id": self.server.fake.model}]}))
        else:
            self._send(Raw({"detail": "Not Found"}, 404))

    def do_POST(self):
        fake = self.server.fake
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not (api := _api_at(self.path)):
            self._send(Raw({"detail": "Not Found"}, 404))
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = fake.answer(Call(api, self.path, headers, body))
        if isinstance(answer, str):
            answer = Say(answer)
        if isinstance(answer, Say):
            fake.closing.wait(answer.delay_s)
            answer = Raw(_success(api, answer))
        if isinstance(answer, Error):
            answer = Raw(_failure(api, answer), answer.status, answer.headers)
        if isinstance(answer, Raw):
            self._send(answer)

    def _send(self, raw):
        body = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(body)} | raw.headers
        with suppress(ConnectionError):
            self.send_response(raw.status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            for piece in [bytes([byte]) for byte in body] if raw.drip_s else [body]:
                self.wfile.write(piece)
                self.server.fake.closing.wait(raw.drip_s)

    def log_message(self, *_):
        pass


def _api_at(path):
    if path.startswith("/v1beta/models/") and path.endswith(":generateContent"):
        return "gemini"
    paths = {
        "/v1/chat/completions": "openai",
        "/v1/messages": "anthropic",
        "/v1/responses": "responses",
        "/generate": "http-json",
        "/openai/deployments/fake-model/chat/completions?api-version=2024-10-21": "openai",
        "/openai/responses?api-version=2025-04-01-preview": "responses",
        "/openai/v1/responses": "responses",
    }
    return paths.get(path)


def _read_blocks(message, image_data):
    content = message["content"]
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    text = "".join(block["text"] for block in blocks if block["type"] == "text")
    images = [base64.b64decode(image_data(block)) for block in blocks if block["type"] != "text"]
    return Turn(message["role"], text, images)


def _read_openai(body):
    def data(block):
        return block["image_url"]["url"].partition(";base64,")[2]

    turns = [_read_blocks(message, data) for message in body["messages"]]
    return (turns[0].text, turns[1:]) if turns[0].role == "system" else ("", turns)


def _read_responses(body):
    def read(item):
        if isinstance(parts := item["content"], str):
            return Turn(item["role"], parts, [])
        text = "".join(part["text"] for part in parts if part["type"] == "input_text")
        urls = [part["image_url"] for part in parts if part["type"] == "input_image"]
        return Turn(item["role"], text, [base64.b64decode(url.split(",")[1]) for url in urls])

    return body.get("instructions", ""), [read(item) for item in body["input"]]


def _read_anthropic(body):
    turns = [_read_blocks(each, lambda block: block["source"]["data"]) for each in body["messages"]]
    return body.get("system", ""), turns


def _read_gemini(body):
    def read(content):
        parts = content["parts"]
        data = [part["inlineData"]["data"] for part in parts if "inlineData" in part]
        return Turn(
            "assistant" if content.get("role") == "model" else "user",
            "".join(part.get("text", "") for part in parts),
            [base64.urlsafe_b64decode(each) for each in data],
        )

    system = read(body.get("systemInstruction", {"parts": []})).text
    return system, [read(content) for content in body["contents"]]


def _read_http_json(body):
    return body["system"], [
        Turn(each["role"], each["text"], [base64.b64decode(b) for b in each.get("images_b64", [])])
        for each in body["messages"]
    ]


_READERS = {
    "openai": _read_openai,
    "responses": _read_responses,
    "anthropic": _read_anthropic,
    "gemini": _read_gemini,
    "http-json": _read_http_json,
}


def _success(api, say):
    if api == "responses":
        said = {"type": "message", "content": [{"type": "output_text", "text": say.text}]}
        return {
            "status": "incomplete" if say.truncated else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if say.truncated else None,
            "output": [{"type": "reasoning", "summary": []}, *([said] if say.text else [])],
            "usage": {"input_tokens": say.input_tokens, "output_tokens": say.output_tokens},
        }
    if api == "anthropic":
        return {
            "type": "message",
            "role": "assistant",
            "content": [] if say.text is None else [{"type": "text", "text": say.text}],
            "stop_reason": "max_tokens" if say.truncated else "end_turn",
            "usage": {"input_tokens": say.input_tokens, "output_tokens": say.output_tokens},
        }
    if api == "gemini":
        content = {"role": "model"} | ({} if say.text is None else {"parts": [{"text": say.text}]})
        reason = "MAX_TOKENS" if say.truncated else "STOP"
        return {
            "candidates": [{"content": content, "finishReason": reason}],
            "usageMetadata": {
                "promptTokenCount": say.input_tokens,
                "candidatesTokenCount": say.output_tokens,
            },
        }
    reason = "length" if say.truncated else "stop"
    if api == "http-json":
        usage = {"input_tokens": say.input_tokens, "output_tokens": say.output_tokens}
        return {"ok": True, "text": say.text, "finish_reason": reason, **usage}
    message = {"role": "assistant", "content": say.text}
    return {
        "object": "chat.completion",
        "id": "chatcmpl-fake",
        "created": 0,
        "model": "fake-model",
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {
            "prompt_tokens": say.input_tokens,
            "completion_tokens": say.output_tokens,
            "total_tokens": (say.input_tokens or 0) + say.output_tokens,
        },
    }


def _failure(api, error):
    if api == "anthropic":
        kind = error.code or "api_error"
        return {"type": "error", "error": {"type": kind, "message": error.message}}
    if api == "gemini":
        return {"error": {"code": error.status, "message": error.message, "status": error.code}}
    if api == "http-json":
        return {"ok": False, "error": error.message}
    return {"error": {"message": error.message, "type": "api_error", "code": error.code}}
