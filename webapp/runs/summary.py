"""A run's figures, kept on its row so that lists need not read its episodes."""

from pydantic import BaseModel


class Tally(BaseModel):
    """Exact counts. Rates are worked out from them, and rounded only for display."""

    scored: int = 0
    passed: int = 0
    completion_sum: float = 0.0

    def add(self, passed: bool, completion: float) -> None:
        self.scored += 1
        self.passed += passed
        self.completion_sum += completion

    @property
    def pass_rate(self) -> float | None:
        return self.passed / self.scored if self.scored else None

    @property
    def mean_completion(self) -> float | None:
        return self.completion_sum / self.scored if self.scored else None


class Scores(BaseModel):
    """Over the scored episodes alone, as the release counts."""

    overall: Tally = Tally()
    categories: dict[str, Tally] = {}

    def add(self, category: str, passed: bool, completion: float) -> None:
        self.overall.add(passed, completion)
        self.categories.setdefault(category, Tally()).add(passed, completion)


class RunSummary(BaseModel):
    episodes: int = 0
    finished: int = 0
    void: int = 0
    discarded: int = 0
    """Those of the void ones whose result an admin took away. They are owed a replay."""
    cancelled: int = 0
    native: Scores = Scores()
    rubric: Scores = Scores()
    review_bases: list[str] = []
    self_reviewed: bool = False

    void_attempts: int = 0
    """Those that were the endpoint's fault."""
    calls: int = 0
    truncated_replies: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    latency_s: float = 0.0
    duration_s: float = 0.0

    @property
    def settled(self) -> int:
        return self.finished + self.void + self.cancelled

    @property
    def unreviewed(self) -> int:
        return self.finished - self.rubric.overall.scored

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def mean_latency_s(self) -> float | None:
        return self.latency_s / self.calls if self.calls else None
