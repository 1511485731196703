"""What a snapshot holds, as it is stored, served and exported."""

from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from pydantic import BaseModel, Field

from egobench.metrics import Figure
from webapp.catalog.models import Board
from webapp.runs.summary import Tally


@dataclass(frozen=True)
class RankedFigure(Figure):
    """A mean, and its 95% interval if the metric has one."""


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
    metrics: dict[str, RankedFigure] = Field(
        default={}, description="The track's, other than pass and completion."
    )

    def figure(self, name: str) -> Figure | None:
        if name == "pass":
            return Figure(self.pass_rate, self.pass_low, self.pass_high)
        if name == "completion":
            return Figure(self.completion, self.completion_low, self.completion_high)
        return self.metrics.get(name)

    @classmethod
    def of(cls, tally: Tally) -> "Metrics":
        assert tally.pass_interval and tally.completion_interval
        return cls(
            passed=tally.passed,
            tasks=tally.tasks,
            pass_rate=tally.pass_rate or 0,
            pass_low=tally.pass_interval.low,
            pass_high=tally.pass_interval.high,
            completion=tally.mean_completion or 0,
            completion_low=tally.completion_interval.low,
            completion_high=tally.completion_interval.high,
            metrics={name: RankedFigure(**vars(it)) for name, it in tally.metrics.items()},
        )


class CategoryMetrics(Metrics):
    category: str


class RunFigures(BaseModel):
    """The part of a row that no other run changes."""

    run: UUID
    name: str = Field(description="Self-declared.")
    source: str
    is_baseline: bool
    review: str
    self_reviewed: bool
    trained_on_scenarios: bool = Field(False, description="As its submitter declares.")
    overall: Metrics
    categories: list[CategoryMetrics] = Field(
        description="Empty while they would give away results that await a blind review."
    )
    withheld_replays: int = Field(
        0, description="Episodes played again, which count as before until their blind review."
    )
    scored_tasks: int
    scored_pass_rate: float | None = Field(
        description="InteractiveWorld's figure, which leaves void tasks out."
    )
    void_attempts: int
    truncated_replies: int
    empty_replies: int | None = None
    questions: int | None = Field(None, description="How often the wearer asked what was meant.")
    tokens: int
    mean_latency_s: float | None

    @property
    def void_tasks(self) -> int:
        return self.overall.tasks - self.scored_tasks


class Placing(NamedTuple):
    """The part of a row that other runs change."""

    entry: int
    rank: int
    best_rank: int
    worst_rank: int
    owner_runs: int | None
    owner_cancelled_runs: int | None


class Row(RunFigures):
    rank: int
    best_rank: int
    worst_rank: int
    owner_runs: int | None = Field(
        description="The standard runs that its owner has finished here, private and deleted too."
    )
    owner_cancelled_runs: int | None = Field(description="Those cancelled after a first result.")
    submitter: str = Field(description="Empty once the run is withdrawn.")
    is_withdrawn: bool = Field(False, exclude=True)


class BoardFacts(BaseModel):
    """What is said of a board beside its ranking. A snapshot keeps those of its day."""

    title: str
    description: str
    tasks: int
    answers: str
    engine: str
    pins: str
    """The suite's digest, which on Isaac Sim is the protocol's version."""
    human: str
    human_is_model: bool
    seed: int
    frame_cap: int
    frame_max_side: int
    review_policy: str

    @classmethod
    def of(cls, board: Board) -> "BoardFacts":
        return cls(
            title=board.title,
            description=board.description,
            tasks=board.suite.tasks.count(),
            answers=board.answers,
            engine=board.engine,
            pins=board.suite.digest,
            human=board.human_name,
            human_is_model=bool(board.human_model),
            seed=board.seed,
            frame_cap=board.frame_cap,
            frame_max_side=board.frame_max_side,
            review_policy=board.review_policy,
        )
