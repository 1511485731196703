"""How one try at a call can fail."""

from enum import Enum, auto


class Cause(Enum):
    REFUSED_ADDRESS = auto()
    UNREACHABLE = auto()
    CERTIFICATE = auto()
    TIMED_OUT = auto()
    BUSY = auto()
    BROKEN = auto()
    KEY = auto()
    QUOTA = auto()
    REDIRECT = auto()
    NOT_FOUND = auto()
    REJECTED = auto()
    MALFORMED = auto()
    TOO_LONG = auto()
    INPUT_LOST = auto()
    STOPPED = auto()


_PASSING = {
    *(Cause.UNREACHABLE, Cause.TIMED_OUT, Cause.BUSY, Cause.BROKEN, Cause.MALFORMED),
    Cause.INPUT_LOST,  # behind a router, the next try may reach a server that is whole
}


class Fault(Exception):
    """One failed try. Its text may quote the endpoint, key and all, until `model` cleans it."""

    def __init__(
        self,
        cause: Cause,
        summary: str,
        *,
        said: str = "",
        status: int | None = None,
        code: str = "",
        retry_after_s: float | None = None,
    ) -> None:
        super().__init__(summary)
        self.cause = cause
        self.summary = summary
        self.said = said
        """The endpoint's own explanation."""
        self.status = status
        self.code = code
        self.retry_after_s = retry_after_s

    @property
    def may_pass(self) -> bool:
        return self.cause in _PASSING

    def mentions(self, *phrases: str) -> bool:
        text = f"{self.code} {self.said}".lower()
        return any(phrase in text for phrase in phrases)
