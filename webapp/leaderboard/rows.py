"""One run's line of a ranking, as it is stored, served and exported."""

from uuid import UUID

from pydantic import BaseModel


class Metrics(BaseModel):
    """Over all tasks: a void one counts as failed. Intervals are 95%."""

    passed: int
    tasks: int
    pass_rate: float
    pass_low: float
    pass_high: float
    completion: float
    completion_low: float
    completion_high: float


class CategoryMetrics(Metrics):
    category: str


class Row(BaseModel):
    run: UUID
    name: str
    """Self-declared."""
    submitter: str
    source: str
    is_baseline: bool
    review: str
    self_reviewed: bool
    rank: int
    best_rank: int
    worst_rank: int
    overall: Metrics
    categories: list[CategoryMetrics]
    scored_tasks: int
    scored_pass_rate: float | None
    """The release's own figure, which leaves void tasks out."""
    void_attempts: int
    truncated_replies: int
    tokens: int
    mean_latency_s: float | None
