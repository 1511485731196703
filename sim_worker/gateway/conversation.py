"""What the gateway follows from one of a role's calls to the next."""

from dataclasses import dataclass, replace

from egobench.chat import ChatReply, ChatRequest
from egobench.completions import read_completion
from sim_worker.gateway.faults import Cause, Fault
from sim_worker.messages import Findings

# Tokens are only estimated from words and images, so a count must fall far short to be a fault.
_SHORTFALL = 0.5
_SLACK_TOKENS = 2


@dataclass(frozen=True)
class Size:
    """How much a request holds."""

    words: int
    images: int

    @classmethod
    def of(cls, request: ChatRequest) -> "Size":
        texts = (request.system, *(message.text for message in request.messages))
        images = sum(len(message.images) for message in request.messages)
        return cls(sum(len(text.split()) for text in texts), images)


class ConversationMonitor:
    """Separates each reply's answer, and watches that the endpoint reads all that it is sent."""

    def __init__(self, findings: Findings) -> None:
        self.starts_in_reasoning = findings.starts_in_reasoning
        self._findings = findings
        self._last: ChatRequest | None = None
        self._last_count: int | None = None
        self._rewrites = 0
        """How many requests in a row did not begin with the one before."""

    def is_worth_caching(self, request: ChatRequest) -> bool:
        """Not while history is rewritten on every turn: vendors charge for writing a cache."""
        return self._rewrites == 0 or self._extends_last(request)

    def check_count(self, request: ChatRequest, reply: ChatReply) -> None:
        """Raises `Fault` if the reply's count of input tokens shows that some input was lost."""
        if not (count := reply.input_tokens):
            return
        size = Size.of(request)
        expected = self._tokens(size)
        lost = count < _SHORTFALL * expected
        if self._last and self._last_count and self._extends_last(request):
            before = Size.of(self._last)
            growth = expected - self._tokens(before)
            # Some models spend more tokens on a lone image than on several.
            if growth and before.images != 1:
                expected = max(expected, self._last_count + growth)
                lost |= count - self._last_count < _SHORTFALL * growth - _SLACK_TOKENS
        if lost:
            raise Fault(
                Cause.INPUT_LOST,
                f"The endpoint cuts the context or drops images: it counted {count:,} input tokens "
                f"for {size.images} images and {size.words:,} words, which take about "
                f"{expected:,.0f}",
            )

    def add(self, request: ChatRequest, reply: ChatReply) -> ChatReply:
        """Take in an answered call. Gives the reply without its reasoning and markup."""
        self._rewrites = self._rewrites + 1 if self._last and not self._extends_last(request) else 0
        self._last, self._last_count = request, reply.input_tokens
        completion = read_completion(reply.text)
        self.starts_in_reasoning |= completion.starts_in_reasoning
        all_thought = self.starts_in_reasoning and reply.truncated and not completion.has_reasoning
        answer = "" if all_thought else completion.answer
        return replace(
            reply,
            text=answer,
            raw=None if answer == reply.text else reply.text,
            truncated=reply.truncated or completion.unfinished,
        )

    def _tokens(self, size: Size) -> float:
        rates = self._findings
        return size.words * rates.tokens_per_word + size.images * rates.tokens_per_image

    def _extends_last(self, request: ChatRequest) -> bool:
        last = self._last
        return (
            last is not None
            and request.system == last.system
            and request.messages[: len(last.messages)] == last.messages
        )
