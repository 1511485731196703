"""Turns that are relayed through the server, to a submitter's machine or to a person's browser.

A worker's gateway asks, under `API_ROOT`, with the key of the job's relayed endpoint:

    POST turns               Question -> QuestionState, after a wait for the answer

A relay answers, under `RELAY_ROOT`, with an API token of the run's owner:

    GET  runs/<id>/          -> RelayBrief
    POST runs/<id>/poll      Poll -> Delivery, after a wait for a turn
    POST runs/<id>/images    ImageRequest -> Delivery
    POST runs/<id>/answer    AnsweredTurn -> 204. Only a turn's first answer counts
    POST runs/<id>/leave     Leave -> 204

Each may be repeated safely. 409 means that the attempt has ended, or another relay has taken over.
An image travels once, and is named by its digest from then on.
"""

import hashlib
from collections.abc import Mapping
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import ConfigDict, Field

from egobench.chat import ChatMessage, ChatRequest
from egobench.message import Message
from sim_worker.messages.jobs import CheckJob, Engine

RELAY_ROOT = "relay/v1/"
WAIT_S = 5.0
"""The longest that the server holds a request open."""
AWAY_AFTER_S = 30.0
"""A relay that has been silent for this long is away, and its run pauses."""
MAX_ANSWER_CHARS = 200_000

TurnRole = Literal["assistant", "human", "notes"]
Count = Annotated[int, Field(ge=0, lt=10**8)]


class WithImages(Message):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    images: dict[str, bytes] = {}
    """By digest."""


class TurnMessage(Message):
    role: Literal["user", "assistant"]
    text: str
    images: tuple[str, ...] = ()


class TurnRequest(Message):
    """A `ChatRequest` with digests in its images' places."""

    system: str
    messages: tuple[TurnMessage, ...] = Field(min_length=1)

    @classmethod
    def of(cls, request: ChatRequest) -> tuple[Self, dict[str, bytes]]:
        """Also gives the images that it names."""
        images: dict[str, bytes] = {}
        messages = []
        for message in request.messages:
            digests = tuple(hashlib.sha256(image).hexdigest() for image in message.images)
            images.update(zip(digests, message.images, strict=True))
            messages.append(TurnMessage(role=message.role, text=message.text, images=digests))
        return cls(system=request.system, messages=tuple(messages)), images

    @property
    def digests(self) -> set[str]:
        return {digest for message in self.messages for digest in message.images}

    def to_chat(self, images: Mapping[str, bytes]) -> ChatRequest:
        messages = (
            ChatMessage(each.role, each.text, tuple(images[digest] for digest in each.images))
            for each in self.messages
        )
        return ChatRequest(self.system, tuple(messages))


class Answer(Message):
    text: str = Field(default="", max_length=MAX_ANSWER_CHARS)
    """As the model wrote it."""
    failed: bool = False
    """The model gave no answer. Why is left unsaid, because that may tell where the model is."""
    finish_reason: str = Field(default="", max_length=40)
    truncated: bool = False
    reasoning_only: bool = False
    input_tokens: Count | None = None
    cached_tokens: Count | None = None
    output_tokens: Count | None = None
    latency_s: float = Field(default=0.0, ge=0, le=10**6)


class Question(WithImages):
    role: TurnRole
    number: int = Field(ge=0, le=10**6)
    """Each role's turns count from 0, alike in every attempt."""
    request: TurnRequest


class QuestionState(Message):
    answer: Answer | None = None
    missing: tuple[str, ...] = ()
    """Images to send before the question can be put."""


class RelayBrief(Message):
    engine: Engine
    check: CheckJob
    """With the run's settings for its endpoint, which lack only the URL and the key."""


class Poll(Message):
    relay: UUID
    """Made up by each relay as it starts."""
    takes_over: bool = False
    in_hand: tuple[int, ...] = Field(default=(), max_length=1000)
    """The turns that it is working on, and need not be sent again."""


class RelayedTurn(Message):
    id: int
    conversation: str
    role: TurnRole
    number: int
    request: TurnRequest


class RunProgress(Message):
    state: str
    is_active: bool
    settled: int
    episodes: int


class Delivery(WithImages):
    progress: RunProgress
    turns: tuple[RelayedTurn, ...] = ()


class ImageRequest(Message):
    digests: tuple[Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")], ...] = Field(max_length=100)


class AnsweredTurn(Message):
    id: int = Field(ge=0, lt=2**63)
    answer: Answer


class Leave(Message):
    relay: UUID
    check_failed: bool = False
    """A run that has yet to play anything is then rejected, as after a worker's check."""
