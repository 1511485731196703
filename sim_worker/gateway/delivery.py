"""Proof that all of a request reaches the model, for servers that cut it without a word.

Token counts are the first witness, because they ask nothing of the model. Where they are missing,
or speak against the server, the model is asked about facts planted in the request.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

from egobench.chat import ChatMessage, ChatReply, ChatRequest, EndpointError
from sim_worker.gateway.advice import RAISE_CONTEXT, SERVE_IMAGES
from sim_worker.gateway.conversation import Size
from sim_worker.gateway.samples import Camera, neutral_text

SMALLEST_CONTEXT = 2000
"""A count below this that never moves is a placeholder. One above it is a full context."""
_FEWEST_IMAGE_TOKENS = 8
_FEWEST_TOKENS_PER_WORD = 0.5
_IMAGE_TOLERANCE = 0.1

_WORDS = ("walrus", "pumpkin")
_COLOURS = ("red", "blue", "green", "yellow")
_ASK_WORD = "What is the code word? Answer with the one word."
_ASK_COLOUR = "What colour is this picture? Answer with one word."
_ASK_ODD_COLOUR = "One of the pictures is not grey. What colour is it? Answer with one word."
_TINY = ChatRequest("", (ChatMessage("user", "Answer with the one word: ready."),))
_KEEP_SYSTEM = "Serve the model with a chat template that has a system role."

_Quantifier = Callable[[Iterable[bool]], bool]


@dataclass(frozen=True)
class Delivery:
    proven: bool
    tokens_per_image: float = 0.0
    tokens_per_word: float = 0.0


@dataclass(frozen=True)
class DeliveryProof:
    largest: ChatRequest
    camera: Camera
    count: Callable[[ChatRequest], int]
    """The input tokens that the endpoint reports for a request, or 0."""
    ask: Callable[[ChatRequest], ChatReply]

    def run(self, smallest_count: int, largest_count: int) -> Delivery:
        """Raises `EndpointError`, naming the setting to change, if something is shown lost."""
        if not largest_count or largest_count == smallest_count < SMALLEST_CONTEXT:
            return self._by_planted_facts()
        try:
            return self._by_counts(largest_count, smallest_count)
        except _Lost:
            # Some servers only estimate, or leave out images or what they had cached.
            if self._recalls_words(self.largest) and self._recalls_colours(self.largest):
                return Delivery(proven=True)
            raise

    def counted_if_whole(self) -> list[ChatRequest]:
        """What `run` counts when nothing is lost."""
        text_only, images = _text_only(self.largest), len(_images(self.largest))
        if not images:
            return [_briefly(text_only), _tersely(text_only)]
        rest = [_without_first_image(self.largest)] if images > 1 else []
        return [*rest, text_only, _briefly(text_only)]

    def _by_counts(self, whole: int, smallest: int) -> Delivery:
        """Leaving out the first image, or the system prompt, must save just what it costs."""
        size = Size.of(self.largest)
        text_only = _text_only(self.largest)
        text = self.count(text_only) if size.images else whole
        per_image = (whole - text) / size.images if size.images else 0.0
        if size.images:
            first = per_image
            if size.images > 1 and per_image >= _FEWEST_IMAGE_TOKENS:
                first = whole - self.count(_without_first_image(self.largest))
            uneven = abs(first - per_image) > _IMAGE_TOLERANCE * per_image + _FEWEST_IMAGE_TOKENS
            if uneven or min(first, per_image) < _FEWEST_IMAGE_TOKENS:
                raise self._lost_images(whole)
        tiny = smallest or self.count(_TINY)
        if text == tiny < SMALLEST_CONTEXT:  # it counts images alone
            return Delivery(proven=True, tokens_per_image=per_image)
        if text < _FEWEST_TOKENS_PER_WORD * size.words or text == tiny:
            raise self._cut(whole)
        brief = _briefly(text_only)
        per_word = (text - self.count(brief)) / (size.words - Size.of(brief).words)
        if per_word < _FEWEST_TOKENS_PER_WORD:
            raise self._cut(whole, f"The system prompt is lost. {_KEEP_SYSTEM} ")
        if not size.images:  # so nothing has yet shown that the first message arrives
            terse = _tersely(text_only)
            saved_words = size.words - Size.of(terse).words
            if text - self.count(terse) < _FEWEST_TOKENS_PER_WORD * saved_words:
                raise self._cut(whole)
        return Delivery(True, per_image, per_word)

    def _lost_images(self, whole: int) -> "_Lost":
        without = self.count(_TINY)
        message = replace(_TINY.messages[0], images=_images(self.largest)[:1])
        with_one = self.count(replace(_TINY, messages=(message,)))
        if with_one - without >= _FEWEST_IMAGE_TOKENS or without >= SMALLEST_CONTEXT:
            return self._cut(whole)
        return _Lost(
            f"The images don't reach the model: the endpoint counted {with_one:,} input tokens "
            f"with an image, and {without:,} without. {SERVE_IMAGES}"
        )

    def _cut(self, whole: int, detail: str = "") -> "_Lost":
        size = Size.of(self.largest)
        return _Lost(
            f"The endpoint silently cuts the largest request that an episode sends ({size.images} "
            f"images, {size.words:,} words): it counted {whole:,} input tokens, and not all of the "
            f"request is among them. {detail}{RAISE_CONTEXT}"
        )

    def _by_planted_facts(self) -> Delivery:
        """The server is blamed only if the model never misses the facts in a short request."""
        short = _shortened(self.largest)
        if not self._recalls_words(short, all):
            return Delivery(proven=False)
        has_images = bool(_images(self.largest))
        if has_images and not any(map(self._names_lone_colour, _COLOURS[:2])):
            raise _Lost(
                "The images don't reach the model: it repeats a word that it is told, but cannot "
                f"name the colour of a plain picture. {SERVE_IMAGES}"
            )
        sees = self._recalls_colours(short, all)
        if not self._recalls_words(self.largest) or (
            sees and not self._recalls_colours(self.largest)
        ):
            raise _Lost(
                "The endpoint silently cuts the largest request that an episode sends: the model "
                f"finds a planted fact in a short request, but not in that one. {RAISE_CONTEXT}"
            )
        return Delivery(proven=sees)

    def _recalls_words(self, request: ChatRequest, of_tries: _Quantifier = any) -> bool:
        """From the system prompt, the first message and the middle one: servers drop each."""

        def recalls(word: str, position: int | None) -> bool:
            asking = _asking(request, _ASK_WORD)
            fact, messages = f"The code word is {word}.", list(asking.messages)
            if position is None:
                asking = replace(asking, system=f"{fact} {asking.system}")
            else:
                told = messages[position]
                messages[position] = replace(told, text=f"{fact} {told.text}")
                asking = replace(asking, messages=tuple(messages))
            return word in self.ask(asking).text.lower()

        places = dict.fromkeys((None, 0, len(request.messages) // 4 * 2))
        return all(of_tries(recalls(word, at) for word in _WORDS) for at in places)

    def _recalls_colours(self, request: ChatRequest, of_tries: _Quantifier = any) -> bool:
        """From the first image and from the last, with other colours, so that no guess passes.

        Then from two neighbours in the middle, of which a server that samples images drops one.
        """
        count = len(_images(request))
        grey = self.camera.plain("grey")

        def recalls(colour: str, position: int) -> bool:
            images = [grey] * count
            images[position] = self.camera.plain(colour)
            return self._names(colour, _asking(_with_images(request, images), _ASK_ODD_COLOUR))

        middle = (count // 2, count // 2 - 1) if count > 3 else ()
        places = (0, -1, *middle) if count else ()
        trials = zip(places, cycle((_COLOURS[:2], _COLOURS[2:])))
        return all(of_tries(recalls(each, at) for each in colours) for at, colours in trials)

    def _names_lone_colour(self, colour: str) -> bool:
        message = ChatMessage("user", _ASK_COLOUR, (self.camera.plain(colour),))
        return self._names(colour, ChatRequest("", (message,)))

    def _names(self, colour: str, request: ChatRequest) -> bool:
        said = re.findall("[a-z]+", self.ask(request).text.lower())
        return set(said) & set(_COLOURS) == {colour}


class _Lost(EndpointError):
    pass


def _images(request: ChatRequest) -> tuple[bytes, ...]:
    return tuple(image for message in request.messages for image in message.images)


def _with_images(request: ChatRequest, images: Sequence[bytes | None]) -> ChatRequest:
    """With these in its images' places, in order. None leaves one out."""
    supply = iter(images)
    messages = (
        replace(message, images=tuple(filter(None, islice(supply, len(message.images)))))
        for message in request.messages
    )
    return replace(request, messages=tuple(messages), cache=False)


def _text_only(request: ChatRequest) -> ChatRequest:
    return _with_images(request, [None] * len(_images(request)))


def _without_first_image(request: ChatRequest) -> ChatRequest:
    return _with_images(request, [None, *_images(request)[1:]])


def _briefly(request: ChatRequest) -> ChatRequest:
    return replace(request, system="Be brief.")  # with none, a server adds its own


def _tersely(request: ChatRequest) -> ChatRequest:
    opening, *others = request.messages
    return replace(request, messages=(replace(opening, text="Hello."), *others))


def _asking(request: ChatRequest, question: str) -> ChatRequest:
    """Just as long, but with no instructions beside the question."""
    *earlier, last = request.messages
    last = replace(last, text=f"{neutral_text(last.text)}\n\n{question}".strip())
    return ChatRequest(neutral_text(request.system), (*earlier, last))


def _shortened(request: ChatRequest) -> ChatRequest:
    """Small enough for any context: a few turns, and three images at most."""
    *earlier, last = request.messages
    messages = [replace(each, images=each.images[:2]) for each in earlier[:8]]
    messages.append(replace(last, text="", images=last.images[:3]))
    return ChatRequest(" ".join(request.system.split()[:200]), tuple(messages))
